// Which kinds of sharing reach an importer in its own PID namespace, with its own /proc.
#include "cases/isolation/across.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "isolation.pid_namespace",
                        .needs = {Need::legacy_memory, Need::events},
                        .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
                        .roles = {{"exporter", export_everything}, {"importer", import_everything, Isolation::pid}},
                        .catches = {"open_refused_in_pid_namespace"}}};

}  // namespace
}  // namespace cts
