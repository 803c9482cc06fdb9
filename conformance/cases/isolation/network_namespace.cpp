// Which kinds of sharing reach an importer in its own network namespace.
#include "cases/isolation/across.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "isolation.network_namespace",
                        .needs = {Need::legacy_memory, Need::events},
                        .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
                        .roles = {{"exporter", export_everything}, {"importer", import_everything, Isolation::network}},
                        .catches = {"private_copy"}}};

}  // namespace
}  // namespace cts
