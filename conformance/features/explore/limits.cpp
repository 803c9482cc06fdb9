#include "features/explore/limits.hpp"

#include "base/text.hpp"
#include "rules/rules.hpp"

namespace cts::explore {
namespace {

// Any other call may wait for the process's work, as a close is known to.
bool returns_at_once(Kind kind) {
  return contains(std::array{Kind::query_stream, Kind::release, Kind::record, Kind::make_stream_wait, Kind::query_event,
                             Kind::destroy_event, Kind::memset, Kind::fill_by_kernel, Kind::copy, Kind::copy_by_kernel},
                  kind);
}

bool is_avoided(const Operation& op, const State& state) {
  const Key key{op.process, op.object};
  const auto is_of_pool = [&](Id view) { return state.memory_of({op.process, view}).pool == op.object; };
  switch (op.kind) {
    case Kind::allocate:
    case Kind::allocate_from_pool: return op.size <= 0;
    case Kind::create_physical:
    case Kind::reserve: return op.size <= 0 || op.size % block_size != 0;
    case Kind::grant_pool: return Access{op.value} == Access::read;
    case Kind::destroy_pool: return std::ranges::any_of(objects_of(state.views, op.process), is_of_pool);
    case Kind::free_async: return state.memory_of(key).kind != MemoryKind::pool;
    // The driver may not have got to the free, and would then see a second import.
    case Kind::import_pointer: return state.dropped.contains(key) && state.dropped.at(key).kind == Kind::free_async;
    // In a walk, an import's own steps export the pool or the physical memory.
    case Kind::export_pointer: return !state.pools.at(state.memory_of(key).pool).is_exported;
    case Kind::import_physical:
      return state.physical_handles.contains(key) ||
             !state.physical_handles.contains({state.owner_of(op.object), op.object});
    case Kind::release: return state.processes.at(op.process).latch == 0;
    case Kind::read:
      return op.stream != legacy_stream ||
             state.memory_of(key).contents.runs_in({op.offset, op.offset + op.size}).empty();
    default: return op.is_transfer() && op.size == 0;
  }
}

// More waiting than any rule asks for.
void add_precautions(const Operation& op, const State& state, Prerequisites& needed) {
  const auto unstall = [&](Id process) { add_all(needed.latches, state.processes.at(process).stalled_by); };
  const auto finish_all = [&] { needed.unfinished = state.work_where([](const Work& /*any*/) { return true; }); };
  if (!returns_at_once(op.kind)) unstall(op.process);
  switch (op.kind) {
    case Kind::exit:
    case Kind::kill:
    case Kind::destroy_pool: return finish_all();
    case Kind::grant_pool:
      if (Access{op.value} == Access::none) finish_all();
      return;
    case Kind::import_pool:
    case Kind::import_physical: return unstall(state.owner_of(op.object));
    case Kind::free: return needed.unfinished.merge(state.work_on(op.object));
    case Kind::free_async:
      return needed.unordered.merge(state.unordered(state.work_on(op.object), {op.process, op.stream}));
    case Kind::grant: return needed.unfinished.merge(state.work_through({op.process, op.object}));
    // A latch could hold up earlier work too, and an earlier latch has to have seen its flag.
    case Kind::hold_by_kernel:
    case Kind::hold_on_host: return add_all(needed.unfinished, state.processes.at(op.process).queued_here());
    case Kind::wait_for_event: return add_all(needed.latches, state.events.at(op.object).stalled_by);
    default: return;
  }
}

}  // namespace

std::optional<Prerequisites> prerequisites_of(const Operation& op, const State& state) {
  if (op.kind == Kind::start) return Prerequisites{state.latches};
  Prerequisites needed;
  for (rules::Breach& breach : breaches_of(op, state)) {
    if (breach.remedy == rules::Remedy::none) return std::nullopt;
    (breach.remedy == rules::Remedy::wait ? needed.unfinished : needed.unordered).merge(breach.earlier);
  }
  if (is_avoided(op, state)) return std::nullopt;
  add_precautions(op, state, needed);
  return needed;
}

bool is_allowed(const Operation& op, const State& state) {
  const auto needed = prerequisites_of(op, state);
  return needed && needed->latches.empty() && needed->unfinished.empty() && needed->unordered.empty();
}

}  // namespace cts::explore
