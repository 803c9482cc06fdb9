// Exported, imported, mapped and granted memory carries data in both directions.
#include "kit/vmm.hpp"

namespace cts {
namespace {

void exporter(Rank& rank) {
  const Physical physical = offer_physical("memory", "importer");
  const VmmMapping mapping{physical};
  mapping.fill(rank.pattern("before"));
  rank.meet("written");
  rank.meet("read");
  mapping.fill(rank.pattern("after"));
  rank.meet("rewritten");
  rank.outlast();
  rank.check("importer_write", "vmm.shares", mapping.holds(rank.pattern("reply")));
}

void importer(Rank& rank) {
  const Physical physical = import_physical("memory");
  rank.meet("written");
  const VmmMapping mapping{physical};
  rank.check("write_before_map", "vmm.shares", mapping.holds(rank.pattern("before")));
  rank.meet("read");
  rank.meet("rewritten");
  rank.check("write_after_map", "vmm.shares", mapping.holds(rank.pattern("after")));
  mapping.fill(rank.pattern("reply"));
}

const Case declaration{{.id = "vmm.both_ways",
                        .needs = {Need::vmm},
                        .claims = {"vmm.shares"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"vmm_import_private", "vmm_writes_dropped", "vmm_import_refused"}}};

}  // namespace
}  // namespace cts
