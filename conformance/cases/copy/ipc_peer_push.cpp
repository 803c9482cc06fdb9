// The peer copy calls deliver into a mapping.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "copy.ipc_peer_push",
                        .needs = {Need::legacy_memory},
                        .shape = Shape::every_pair,
                        .pairs = Pairs::peers,
                        .via = Mechanism::ipc,
                        .claims = {"peer_copy.copies", "peer_copy.async_copies"},
                        .roles = {{"source", push_source<peer_calls>}, {"destination", push_destination<peer_calls>}},
                        .catches = {"peer_copy_dropped"}}};

}  // namespace
}  // namespace cts
