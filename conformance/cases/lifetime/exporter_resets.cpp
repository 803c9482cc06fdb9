// What an importer is left with when the exporter resets its device and lives on.
#include "cases/lifetime/exporter_goes.hpp"

namespace cts {
namespace {

void reset(Rank& rank) {
  drop_workbench();
  CTS_MUST(cudaDeviceReset());
  rank.meet("gone");
  rank.outlast();
}

const Case declaration{{.id = "lifetime.exporter_resets",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", export_then<reset>}, {"importer", import_around<false>}},
                        .catches = {"second_read_all_ones"}}};

}  // namespace
}  // namespace cts
