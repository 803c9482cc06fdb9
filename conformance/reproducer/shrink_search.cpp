#include "reproducer/shrink_search.hpp"

#include "base/text.hpp"
#include "reproducer/script/shrinking.hpp"
#include "runner/signals.hpp"

namespace cts {
namespace {

constexpr double seconds_to_search = 45;
constexpr double seconds_to_confirm = 45;
constexpr double hurried_wait = 0.25;  // for polls and hangs during the search; the result is confirmed in full
constexpr double unhurried_wait = 3;   // as long as any case polls
constexpr double settling_wait = 0.02;

// A machine, and how long a replay may take on it.
struct Machine {
  Target target;
  bool is_reference = false;
  double least_wait = 0;
  double timeout = seconds_to_search;
};

class Search {
 public:
  Search(const Plan& plan, const Installation& installation)
      : fault_(plan.fault),
        selection_(plan.platform.selecting_variables()),
        machine_{{installation, TargetOptions{plan.sim, plan.sim.empty() ? "" : plan.topology, plan.launcher}}},
        references_{{{{installation, sim::reference_machine(plan.platform, sim::Work::deferred)}, true},
                     {{installation, sim::reference_machine(plan.platform, sim::Work::eager)}, true, settling_wait}}} {}

  Shrinking run(const script::Script& whole) {
    for (Machine& reference : references_) {
      const ReplayResult result = first_replay(reference, whole);
      if (result == ReplayResult::present)
        return {.why_not = "the simulator gives the same, so there is no right answer to keep"};
      if (result == ReplayResult::unknown) return unplayable("the simulator cannot play these steps");
    }
    const auto keep_alive = machine_.target.start_keep_alive();
    const ReplayResult result = first_replay(machine_, whole);
    if (result == ReplayResult::absent)
      return {.why_not = "the finding does not show when its steps are replayed here"};
    if (result == ReplayResult::unknown) return unplayable("its steps cannot be replayed here");

    const auto trial = [&](const script::Script& candidate) {
      return shows(candidate, hurried_wait) ? std::optional{candidate} : std::nullopt;
    };
    return confirmed(reductions_of(whole, trial, deadline_));
  }

 private:
  [[nodiscard]] Shrinking unplayable(const char* why) const {
    return {.why_not = deadline_.passed() ? "its replays take too long" : why};
  }

  ReplayResult replay_on(const Machine& machine, const script::Script& script, double longest_wait) {
    heed_signals();
    const double seconds = std::min(machine.timeout, deadline_.left());
    if (seconds <= 0) return ReplayResult::unknown;
    replays_ += machine.is_reference ? 0 : 1;
    Setting setting = machine.is_reference ? machine.target.bare_setting() : machine.target.setting(fault_);
    if (!machine.is_reference && machine.target.is_simulated())
      setting.command.environment.insert(selection_.begin(), selection_.end());
    return replay({script, longest_wait, machine.least_wait, machine.is_reference}, setting,
                  machine.target.installation(), seconds);
  }

  // A candidate that takes far longer than the whole script has deadlocked.
  ReplayResult first_replay(Machine& machine, const script::Script& script) {
    const double began = monotonic_seconds();
    const ReplayResult result = replay_on(machine, script, hurried_wait);
    machine.timeout = 2 * hurried_wait + 3 * (monotonic_seconds() - began);
    return result;
  }

  Shrinking confirmed(const std::vector<script::Script>& reductions) {
    deadline_ = Deadline{seconds_to_confirm};
    for (Machine* machine : {&machine_, &references_[0], &references_[1]}) machine->timeout = seconds_to_confirm;
    Confirmed<script::Script> best{confirmations - 1};
    best.seek_in(reductions, [&](const script::Script& one) { return shows(one, unhurried_wait); });
    return best.program ? Shrinking{best.program, "", replays_}
                        : unplayable("the finding does not show in every replay");
  }

  bool shows(const script::Script& script, double longest_wait) {
    for (const Machine& reference : references_) {
      if (replay_on(reference, script, longest_wait) != ReplayResult::absent) return false;
    }
    return replay_on(machine_, script, longest_wait) == ReplayResult::present;
  }

  Deadline deadline_{seconds_to_search};
  std::string fault_;
  Environment selection_;
  Machine machine_;
  std::array<Machine, 2> references_;
  std::size_t replays_ = 0;
};

}  // namespace

std::string Shrinking::in_words(const script::Script& whole) const {
  if (!script) return fmt::format("It is not shrunk, because {}.", why_not);
  return fmt::format("It is shrunk from {} to {}, in {}.", counted(whole.steps.size(), "step"), script->steps.size(),
                     counted(replays, "replay"));
}

ReplayResult result_on_reference(const script::Script& script, const Platform& platform,
                                 const Installation& installation) {
  constexpr double seconds = 30;
  try {
    const Target reference{installation, sim::reference_machine(platform, sim::Work::eager)};
    return replay({without_controls(script), unhurried_wait}, reference.bare_setting(), installation, seconds);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return ReplayResult::unknown;
  }
}

Shrinking shrink_by_replay(const script::Script& script, const Plan& plan, const Installation& installation) {
  if (!script.has_finding()) return {.why_not = "there is no finding to keep"};
  try {
    return Search{plan, installation}.run(without_controls(script));
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return {.why_not = "its steps cannot be replayed here", .error = error.what()};
  }
}

}  // namespace cts
