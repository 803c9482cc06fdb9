// A new mapping has no access until it is granted, even where an earlier mapping at that address had it.
#include "kit/vmm.hpp"

namespace cts {
namespace {

void importer(Rank& rank) {
  const Physical physical = import_physical("memory");
  Reservation range;
  range.map(physical);
  rank.check("before_grant", "vmm.starts_without_access", equal(CU_MEM_ACCESS_FLAGS_PROT_NONE, range.access()));
  range.grant();
  rank.check("after_grant", "vmm.access", equal(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, range.access()));
  range.unmap();
  range.map(physical);
  rank.check("after_remap", "vmm.starts_without_access", equal(CU_MEM_ACCESS_FLAGS_PROT_NONE, range.access()));
  range.grant();
  rank.check("data_after_remap", "vmm.unmap_keeps_reservation", range.region().holds(rank.pattern("data")));
}

const Case declaration{{.id = "vmm.no_access_before_grant",
                        .needs = {Need::vmm},
                        .claims = {"vmm.starts_without_access", "vmm.access", "vmm.unmap_keeps_reservation"},
                        .roles = {{"exporter", lend_physical}, {"importer", importer}},
                        .catches = {"map_grants_access"}}};

}  // namespace
}  // namespace cts
