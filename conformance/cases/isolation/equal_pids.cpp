// Which kinds of sharing work between two PID namespaces in which both processes are number 1, as in two containers.
#include "cases/isolation/across.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "isolation.equal_pids",
     .needs = {Need::legacy_memory, Need::events},
     .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
     .roles = {{"exporter", export_everything, Isolation::pid}, {"importer", import_everything, Isolation::pid}},
     .catches = {"open_refused_in_pid_namespace"}}};

}  // namespace
}  // namespace cts
