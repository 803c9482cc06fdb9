// Which of the model's races a trace can be sure of.
#include "features/trace/judge/checker.hpp"

namespace cts::trace {
namespace {

constexpr std::size_t most_open_races = 64;

}  // namespace

// A kernel's argument says only that it may touch an address. It may add any offset, and may only read. But it must
// write somewhere, so a copy is sure to meet it if the copy covers all that its pointers can reach.
bool Checker::is_sure_conflict(const Made& earlier, const Operation& op) const {
  const WorkTraits& later = made_.back().traits;
  if (!earlier.traits.is_kernel && !later.is_kernel) return true;
  const WorkTraits& kernel = later.is_kernel ? later : earlier.traits;
  auto of_kernel = state.touches_of(op);
  auto of_copy = state.pending.at(earlier.id).touches;
  if (!later.is_kernel) std::swap(of_kernel, of_copy);
  return std::ranges::any_of(of_copy, [&](const rules::Touch& copied) {
    const auto is_covered = [&](const rules::Touch& pointers) {
      return pointers.memory == copied.memory && pointers.extent.begin >= copied.extent.begin &&
             pointers.extent.end <= copied.extent.end;
    };
    const rules::Memory* memory = find_in(state.memories, copied.memory);
    return memory != nullptr && (kernel.is_elementwise || copied.extent.end == memory->size) &&
           (copied.writes ? is_covered(of_kernel[0]) : kernel.all_writes && is_covered(*kernel.all_writes));
  });
}

// That takes a signal after the earlier work, and a wait for it before this call's.
bool Checker::may_be_ordered_unseen(const Made& earlier, Hold later) const {
  const bool is_own = earlier.call.log == call_.log;
  bool has_signal = false;
  bool has_wait = later != Hold::none;
  for (const auto& [id, activity] : activity_) {
    has_signal |= (is_own || id != process()) && activity.signalled >= earlier.call.time;
    has_wait |= (is_own || id != static_cast<Id>(earlier.call.log) + 1) && activity.waited >= earlier.call.time;
  }
  return later == Hold::host || (has_signal && has_wait);
}

void Checker::consider_race(Id id, const Operation& op) {
  const Made& earlier = *made(id);
  const WorkTraits& later = made_.back().traits;
  if (earlier.traits.is_kernel && later.is_kernel) return;
  if (!is_sure_conflict(earlier, op) || earlier.traits.hold == Hold::host ||
      may_be_ordered_unseen(earlier, later.hold) || open_races_.size() == most_open_races) {
    ++judgement_.undecided_races;
    return;
  }
  FindingSeverity at_most =
      earlier.traits.is_kernel || later.is_kernel ? FindingSeverity::warning : FindingSeverity::error;
  if (earlier.traits.is_flag || later.is_flag) at_most = FindingSeverity::note;
  if (const Bytes size = later.is_kernel ? state.pending.at(id).touches[0].extent.size() : op.size) subject.size = size;
  OpenRace race{breach_of(id_of(Rule::access_race), {id}, at_most), {}};
  if (const auto& wait = activity_[process()].event_wait; !wait.empty() && wait[0].time > earlier.call.time)
    race.breach.others.insert(race.breach.others.end(), wait.begin(), wait.end());
  const bool is_own = earlier.call.log == call_.log;
  if (later.hold != Hold::none) race.held.push_back({op.id, is_own ? 0 : process()});
  if (earlier.traits.hold != Hold::none) race.held.push_back({id, is_own ? 0 : state.pending.at(id).stream.process});
  race.held.empty() ? add(std::move(race.breach)) : open_races_.push_back(std::move(race));
}

void Checker::settle_races(bool is_the_end) {
  std::erase_if(open_races_, [&](const OpenRace& race) {
    const bool is_settled =
        is_the_end || std::ranges::none_of(race.held, [&](HeldWork held) { return is_queued(held); });
    if (is_settled) add(race.breach);
    return is_settled;
  });
}

void Checker::note_signal() {
  activity_[process()].signalled = call_.time;
  judgement_.undecided_races += std::erase_if(open_races_, [&](const OpenRace& race) {
    return std::ranges::any_of(race.held, [&](HeldWork held) { return held.deaf_to != process() && is_queued(held); });
  });
}

void Checker::take_as_finished(const Works& works) {
  judgement_.taken_as_finished += works.size();
  judgement_.undecided_races += std::erase_if(open_races_, [&](const OpenRace& race) {
    return std::ranges::any_of(race.held, [&](HeldWork held) { return works.contains(held.work); });
  });
  finish(works, state);
}

void Checker::finish_by_return(const Works& works) {
  for (OpenRace& race : open_races_) {
    for (HeldWork& held : race.held)
      held.ends_in_call_of = works.contains(held.work) ? process() : held.ends_in_call_of;
  }
  finish(works, state);
}

void Checker::note_hold(Id stream, Hold hold) {
  if (hold == Hold::none) return;
  Activity& activity = activity_[process()];
  activity.holds[stream] = {std::max(activity.holds[stream].first, hold), call_.time};
  activity.waited = UINT64_MAX;
}

void Checker::pass_hold(Id stream, Id heir) {
  if (const auto held = activity_[process()].holds.extract(stream)) note_hold(heir, held.mapped().first);
}

void Checker::note_poll() {
  Activity& activity = activity_[process()];
  activity.waited = std::max(activity.waited, call_.time);
}

void Checker::note_wait_for(Id stream, Time until) {
  Activity& activity = activity_[process()];
  const auto held = activity.holds.find(stream);
  if (held == activity.holds.end() || held->second.second > until) return;
  activity.holds.erase(held);
  if (activity.holds.empty()) activity.waited = call_.time;
}

void Checker::note_end() {
  Activity& activity = activity_[process()];
  activity.holds.clear();
  activity.waited = std::min(activity.waited, call_.time);
}

// Streams hold each other up, so the hold on any of a process's counts for all.
Hold Checker::hold() const {
  Hold most = Hold::none;
  if (const Activity* activity = find_in(activity_, process())) {
    for (const auto& [stream, hold] : activity->holds) most = std::max(most, hold.first);
  }
  return most;
}

void Checker::note_event_wait(const std::optional<Call>& record) {
  auto& calls = activity_[process()].event_wait = {call_};
  if (record) calls.push_back(*record);
}

}  // namespace cts::trace
