// Blocking and asynchronous copies out of a mapping deliver exactly their bytes, at awkward sizes and offsets.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "copy.ipc_pull",
     .needs = {Need::legacy_memory},
     .shape = Shape::every_pair,
     .pairs = Pairs::peers,
     .via = Mechanism::ipc,
     .claims = {"memcpy.copies", "memcpy.async_copies"},
     .roles = {{"source", pull_source<copy_calls>}, {"destination", pull_destination<copy_calls>}},
     .catches = {"copy_loses_last_byte", "reads_all_ones", "copy_stops_at_2_mib", "twentieth_copy_dropped"}}};

}  // namespace
}  // namespace cts
