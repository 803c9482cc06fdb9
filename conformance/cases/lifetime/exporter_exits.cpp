// What an importer is left with when the exporter exits without freeing.
#include "cases/lifetime/exporter_goes.hpp"

namespace cts {
namespace {

void leave(Rank& rank) {
  rank.may_end();
  std::exit(0);
}

const Case declaration{{.id = "lifetime.exporter_exits",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", export_then<leave>}, {"importer", import_around<true>}},
                        .catches = {"second_read_all_ones"}}};

}  // namespace
}  // namespace cts
