// Which kinds of sharing reach an importer that runs as another user.
#include "cases/isolation/across.hpp"

namespace cts {
namespace {

const Case declaration{
    {.id = "isolation.other_user",
     .needs = {Need::legacy_memory, Need::events},
     .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
     .roles = {{"exporter", export_everything}, {"importer", import_everything, Isolation::other_user}},
     .catches = {"open_refused"}}};

}  // namespace
}  // namespace cts
