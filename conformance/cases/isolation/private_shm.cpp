// Which kinds of sharing reach an importer with a /dev/shm of its own.
#include "cases/isolation/across.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "isolation.private_shm",
     .needs = {Need::legacy_memory, Need::events},
     .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
     .roles = {{"exporter", export_everything}, {"importer", import_everything, Isolation::private_shm}},
     .catches = {"private_copy"}}};

}  // namespace
}  // namespace cts
