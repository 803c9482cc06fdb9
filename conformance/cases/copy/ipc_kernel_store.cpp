// A kernel's stores through a mapping arrive.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "copy.ipc_kernel_store",
     .needs = {Need::legacy_memory},
     .shape = Shape::every_pair,
     .pairs = Pairs::peers,
     .via = Mechanism::ipc,
     .claims = {"open.maps"},
     .roles = {{"source", push_source<kernel_calls>}, {"destination", push_destination<kernel_calls>}},
     .catches = {"kernel_stores_dropped"}}};

}  // namespace
}  // namespace cts
