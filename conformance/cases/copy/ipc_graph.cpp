// A graph's copy node delivers into a mapping.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

std::vector<Mover> graph_nodes() { return {{"copy_node", "memcpy.async_copies", copy_by_graph}}; }

const Case declaration{{.id = "copy.ipc_graph",
                        .needs = {Need::legacy_memory},
                        .shape = Shape::every_pair,
                        .pairs = Pairs::peers,
                        .via = Mechanism::ipc,
                        .claims = {"memcpy.async_copies"},
                        .roles = {{"source", push_source<graph_nodes>}, {"destination", push_destination<graph_nodes>}},
                        .catches = {"graph_runs_once"}}};

}  // namespace
}  // namespace cts
