// What an importer is left with when the exporter is killed: of a buffer that it has open, and of a handle that it has
// not opened yet.
#include "cases/lifetime/exporter_goes.hpp"

namespace cts {
namespace {

void be_killed(Rank& rank) {
  rank.may_end();
  raise(SIGKILL);
}

const Case declaration{{.id = "lifetime.exporter_killed",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", export_then<be_killed>}, {"importer", import_around<true>}},
                        .catches = {"second_read_all_ones"}}};

}  // namespace
}  // namespace cts
