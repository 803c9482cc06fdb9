#include "features/trace/judge/checker.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace cts::trace {
namespace {

constexpr std::size_t most_other_calls = 8;
constexpr std::size_t no_breach = SIZE_MAX;
constexpr std::size_t most_pending = 256;
constexpr std::size_t remembered_endings = 8192;

// The driver refuses these. If it did not, the object came from a call that is not traced, and the trace is wrong.
bool is_always_refused(Rule rule) {
  using enum Rule;
  return contains(std::array{use_unknown_object, use_not_imported, use_after_destroy, export_wrong_allocator,
                             open_not_exported, open_own_handle, close_not_open, free_twice, free_of_mapping,
                             pool_allocate_from_import, pool_revoke_own_gpu, vmm_off_granularity, vmm_not_mapped,
                             vmm_release_unpaired, map_outside_reservation, map_already_mapped},
                  rule);
}

bool is_use_after_end(Rule rule) {
  using enum Rule;
  return contains(
      std::array{import_exporter_freed, import_exporter_exited, event_exporter_destroyed, pool_exporter_destroyed},
      rule);
}

template <class Map>
void keep_latest_endings(Map& endings) {
  if (endings.size() <= remembered_endings) return;
  std::vector<Id> ids;
  ids.reserve(endings.size());
  for (const auto& [key, ending] : endings) ids.push_back(ending.id);
  const auto oldest = ids.end() - remembered_endings;
  std::ranges::nth_element(ids, oldest);
  std::erase_if(endings, [&](const auto& entry) { return entry.second.id < *oldest; });
}

}  // namespace

void Checker::begin(const Call& call) {
  call_ = call;
  subject = {};
  is_explained_ = false;
  for (OpenRace& race : open_races_) {
    for (HeldWork& held : race.held)
      held.ends_in_call_of = held.ends_in_call_of == process() ? 0 : held.ends_in_call_of;
  }
}

Id Checker::number(Operation& op, const WorkTraits& traits) {
  if (latest_ == INT_MAX) fail("the trace has more than {} operations on shared objects", INT_MAX);
  op.process = process();
  made_.push_back({op.id = ++latest_, call_, traits});
  return op.id;
}

Id Checker::apply(Operation op) {
  number(op, {});
  rules::apply(op, state);
  return op.id;
}

Id Checker::submit(Operation op, const WorkTraits& traits, FindingSeverity at_most) {
  number(op, traits);
  for (const rules::Breach& breach : breaches_of(op, state)) consider(breach, op, at_most);
  if (!call_.has_failed()) rules::apply(op, state);
  bound_pending_work(op.id);
  return op.id;
}

// Whatever races with some work also races with a repeat of it on its stream, so a loop needs only its latest turn.
void Checker::bound_pending_work(Id newest) {
  const rules::Work* work = find_in(state.pending, newest);
  if (work == nullptr) return;
  const auto same_touch = [](const rules::Touch& one, const rules::Touch& other) {
    return one.view == other.view && one.extent == other.extent && one.writes == other.writes;
  };
  for (const auto& [id, other] : state.pending) {
    if (id == newest || id == work->touches[0].memory || !open_races_.empty()) continue;
    if (other.stream == work->stream && std::ranges::equal(other.touches, work->touches, same_touch))
      return finish({id}, state);
  }
  if (state.pending.size() <= most_pending) return;
  take_as_finished({state.pending.begin()->first});
}

void Checker::consider(const rules::Breach& breach, const Operation& op, FindingSeverity at_most) {
  const bool is_kernel = made_.back().traits.is_kernel;
  if (is_kernel) at_most = std::min(at_most, FindingSeverity::warning);  // It may never use the pointer.
  if (!call_.has_failed() && is_always_refused(breach.rule)) return;
  if (breach.remedy != rules::Remedy::none) {
    if (call_.has_failed() || breach.rule == Rule::free_implicit_wait) return;
    Works sure;
    for (const Id earlier : breach.earlier) {
      if (breach.rule == Rule::access_race) {
        consider_race(earlier, op);
      } else if (!may_be_ordered_unseen(*made(earlier), hold())) {
        sure.insert(earlier);
      }
    }
    if (!sure.empty()) report(breach.rule, sure, std::min(at_most, FindingSeverity::warning));
    return;
  }
  // A free that may be held up is not known to have come before the importers have finished.
  if (breach.rule == Rule::free_before_importers && op.kind == Op::free_async && hold() != Hold::none) {
    ++judgement_.undecided_races;
    early_ends_[op.id] = no_breach;
    return;
  }
  // All the uses that follow one early end are one mistake. They show the first use, and the first to fail.
  const Id cause = breach.earlier.empty() ? 0 : *breach.earlier.begin();
  if (const std::size_t* known = is_use_after_end(breach.rule) ? find_in(early_ends_, cause) : nullptr) {
    if (*known == no_breach) return;
    Breach& first = judgement_.breaches[*known];
    const auto says_as_much = [&](const Call& call) {
      return call.time > call_of(cause)->time && call.has_failed() >= call_.has_failed();
    };
    if (first.count == 1 && !says_as_much(first.call) && std::ranges::none_of(first.others, says_as_much))
      first.others.push_back(call_);
    first.explains_failure |= call_.has_failed();
    first.has_later_use = true;
    is_explained_ = true;
    return;
  }
  report(breach.rule, breach.earlier, at_most);
  if (is_use_after_end(breach.rule) && call_of(cause) != nullptr && !is_kernel) early_ends_[cause] = latest_breach_;
  if (breach.rule == Rule::free_while_imported || breach.rule == Rule::free_before_importers)
    early_ends_[op.id] = latest_breach_;
}

Breach Checker::breach_of(std::string rule, const Works& earlier, FindingSeverity at_most) {
  Breach breach{std::move(rule), subject.noun, call_, {}, at_most, call_.has_failed()};
  const auto is_it = [&](Rule one) { return is_always_refused(one) && id_of(one) == breach.rule; };
  breach.is_sure = !has_gpu_faulted && !(has_lost_an_object && std::ranges::any_of(all_of<Rule>(), is_it));
  if (subject.size > 0) breach.object = fmt::format("{} of {}", size_in_words(subject.size), subject.noun);
  for (const Id id : earlier) {
    if (call_of(id) != nullptr && breach.others.size() < most_other_calls) breach.others.push_back(*call_of(id));
  }
  is_explained_ = true;
  return breach;
}

void Checker::add(Breach breach) {
  const Call& call = breach.call;
  const auto [place, is_new] = places_.try_emplace(
      {breach.rule, breach.at_most, call.log, call.function, call.stack, breach.obstacle}, judgement_.breaches.size());
  latest_breach_ = place->second;
  if (is_new) return judgement_.breaches.push_back(std::move(breach));
  ++judgement_.breaches[place->second].count;
  judgement_.breaches[place->second].explains_failure |= breach.explains_failure;
}

const Checker::Made* Checker::made(Id id) const {
  const auto found = std::ranges::lower_bound(made_, id, {}, &Made::id);
  return found != made_.end() && found->id == id ? &*found : nullptr;
}

const Call* Checker::call_of(Id id) const { return made(id) != nullptr ? &made(id)->call : nullptr; }

bool Checker::forget_the_past() {
  if (made_.size() < next_forgetting_) return false;
  keep_latest_endings(state.dropped);
  keep_latest_endings(state.destroyed);
  std::vector<Id> wanted = rules::keys_of(state.pending);
  for (const auto& [key, view] : state.views) wanted.push_back(view.name);
  for (const auto& [key, reservation] : state.reservations) wanted.push_back(key.object);
  for (const auto& [id, memory] : state.memories) wanted.insert(wanted.end(), {id, memory.handle});
  for (const auto& [id, event] : state.events) wanted.insert(wanted.end(), {id, event.handle});
  for (const auto* handles : {&state.pool_handles, &state.physical_handles, &state.event_handles}) {
    for (const auto& [key, handle] : *handles) wanted.push_back(handle.name);
  }
  for (const auto& [key, ending] : state.dropped) wanted.push_back(ending.id);
  for (const auto& [id, ending] : state.destroyed) wanted.push_back(ending.id);
  std::ranges::sort(wanted);
  std::erase_if(made_, [&](const Made& one) { return !std::ranges::binary_search(wanted, one.id); });
  std::erase_if(early_ends_, [&](const auto& entry) { return made(entry.first) == nullptr; });
  next_forgetting_ = 2 * made_.size() + remembered_endings;
  return true;
}

}  // namespace cts::trace
