// Two mappings of one import, and a mapping of a second import, are the same memory once a write has completed.
#include "kit/vmm.hpp"

namespace cts {
namespace {

void importer(Rank& rank) {
  const Descriptor descriptor = rank.receive_descriptor("memory");
  const Physical first = import_physical(descriptor);
  const Physical second = import_physical(descriptor);
  rank.observe("same_handle", yes_or_no(first.get() == second.get()));
  const VmmMapping written{first};
  const VmmMapping alias{first};
  const VmmMapping other_import{second};
  written.fill(rank.pattern("reply"));
  rank.check("alias", "vmm.aliases", alias.holds(rank.pattern("reply")));
  rank.check("second_import", "vmm.aliases", other_import.holds(rank.pattern("reply")));
}

const Case declaration{{.id = "vmm.aliases",
                        .needs = {Need::vmm},
                        .claims = {"vmm.aliases"},
                        .roles = {{"exporter", lend_physical}, {"importer", importer}},
                        .catches = {"vmm_import_private"}}};

}  // namespace
}  // namespace cts
