// Blocking and asynchronous copies into a mapping deliver exactly their bytes, at awkward sizes and offsets.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "copy.ipc_push",
                        .needs = {Need::legacy_memory},
                        .shape = Shape::every_pair,
                        .pairs = Pairs::peers,
                        .via = Mechanism::ipc,
                        .claims = {"memcpy.copies", "memcpy.async_copies"},
                        .roles = {{"source", push_source<copy_calls>}, {"destination", push_destination<copy_calls>}},
                        .catches = {"copy_loses_last_byte", "copy_overruns", "unaligned_copy_shifted",
                                    "shared_copies_dropped", "lost_on_one_link"}}};

}  // namespace
}  // namespace cts
