// Which rules of the documentation an operation breaks. claims/callers.toml has the wording of each, and says whether
// the documentation forbids the operation or is only silent on it. What is legal breaks none, however slow or odd.
#pragma once

#include "rules/state.hpp"

namespace cts::rules {

// Its id is its name, with a dot for the first underscore. An id never changes.
CTS_ENUM(Rule, use_unknown_object, use_not_imported, use_after_free, use_after_close, use_after_destroy,
         exit_while_imported, exit_with_queued_work, export_wrong_allocator, export_interior_pointer, export_of_import,
         open_not_exported, open_own_handle, import_twice, import_exporter_freed, import_exporter_exited,
         close_not_open, free_twice, free_of_import, free_of_mapping, free_while_imported, free_before_importers,
         free_while_in_use, free_implicit_wait, pool_allocate_from_import, pool_trim_import, pool_revoke_own_gpu,
         pool_use_before_allocation, pool_destroy_while_imported, pool_exporter_destroyed, vmm_off_granularity,
         vmm_not_mapped, vmm_release_unpaired, vmm_free_mapped_addresses, map_outside_reservation, map_already_mapped,
         unmap_while_in_use, grant_while_in_use, stream_destroy_default, event_record_on_other_gpu,
         event_destroy_while_imported, event_exporter_destroyed, access_out_of_bounds, access_not_granted, access_race,
         copy_overlap);

// What would have made the operation legal.
enum class Remedy {
  none,
  wait,   // the host's seeing the earlier operations finish
  order,  // that, or the operation's stream waiting for them
};

struct Breach {
  Rule rule = Rule::use_unknown_object;
  Works earlier{};  // the operations that make this one wrong, such as the free before a use
  Remedy remedy = Remedy::none;
};

std::string id_of(Rule rule);

// None if the operation is legal. It takes any operation, and `state` is that before it.
std::vector<Breach> breaches_of(const Operation& op, const State& state);

// Queued writes count at once. No legal operation can look before they have happened.
//
// One that breaks a rule counts as though CUDA had accepted it, so that one mistake is one breach. If it has nothing to
// act on, it changes nothing.
void apply(const Operation& op, State& state);

// The processes take turns, so what one of them has seen to finish comes before all later operations.
void finish(const Works& works, State& state);

}  // namespace cts::rules
