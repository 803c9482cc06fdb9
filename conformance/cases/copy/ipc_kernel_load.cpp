// A kernel's loads through a mapping see the owner's data.
#include "cases/copy/through_mapping.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "copy.ipc_kernel_load",
     .needs = {Need::legacy_memory},
     .shape = Shape::every_pair,
     .pairs = Pairs::peers,
     .via = Mechanism::ipc,
     .claims = {"open.maps"},
     .roles = {{"source", pull_source<kernel_calls>}, {"destination", pull_destination<kernel_calls>}},
     .catches = {"reads_all_ones"}}};

}  // namespace
}  // namespace cts
