#include "reproducer/script/ordering.hpp"

#include <csignal>
#include <map>
#include <set>

#include "base/text.hpp"
#include "calls/table.hpp"

namespace cts::script {
namespace {

bool is_sync(const Step& step, SyncKind kind) { return step.as<Sync>() != nullptr && step.as<Sync>()->kind == kind; }

// Takes a role's steps on demand: before each, it takes those of other roles that the step waited for.
class Orderer {
 public:
  explicit Orderer(const Steps& trace) : trace_(trace) {
    for (std::size_t index = 0; index < trace.size(); ++index) {
      const Step& step = trace[index];
      Lane& lane = lanes_[step.role];
      lane.steps.push_back(index);
      lane.may_end |= is_sync(step, SyncKind::may_end);
      lane.has_returned |= is_sync(step, SyncKind::returned);
      if (is_sync(step, SyncKind::barrier)) lane.barriers.push_back(index);
      if (is_sync(step, SyncKind::send)) sends_[step.as<Sync>()->name] = index;
      if (is_sync(step, SyncKind::await_kill)) lanes_[step.as<Sync>()->name].is_killed = true;
      if (step.helper() == Helper::release) releases_.push_back(index);
    }
  }

  // The role's steps that come before `end` in the trace.
  void take(const std::string& role, std::size_t end) {
    Lane& lane = lanes_[role];
    for (; lane.taken < lane.steps.size() && lane.steps[lane.taken] < end; ++lane.taken) {
      if (std::exchange(lane.is_waiting, true)) throw Inexpressible{"its processes wait for each other"};
      take_awaited(lane.steps[lane.taken]);
      lane.is_waiting = false;
      order_.push_back(trace_[lane.steps[lane.taken]]);
    }
  }

  void take_all(const std::string& role) {
    Lane& lane = lanes_[role];
    if (!lane.may_end && !lane.has_returned) throw Inexpressible{"its trace stops short"};
    take(role, trace_.size());
    if (lane.has_returned || std::exchange(lane.has_ended, true)) return;
    order_.push_back({role, lane.is_killed ? helper_call(Helper::raise, {Number{SIGKILL, {"SIGKILL"}}})
                                           : helper_call(Helper::exit, {Number{0}})});
  }

  Steps order() { return std::move(order_); }

 private:
  struct Lane {
    std::vector<std::size_t> steps;
    std::vector<std::size_t> barriers;
    std::size_t taken = 0;
    bool may_end = false;
    bool has_returned = false;
    bool is_killed = false;
    bool has_ended = false;
    bool is_waiting = false;
  };

  void take_awaited(std::size_t index) {
    const Step& step = trace_[index];
    // A call is recorded when it returns, and it may have waited for any stream that had been released by then.
    for (const std::size_t release : releases_) {
      if (release < index && trace_[release].role != step.role) take(trace_[release].role, release + 1);
    }
    if (is_sync(step, SyncKind::await_exit) || is_sync(step, SyncKind::await_kill)) take_all(step.as<Sync>()->name);
    if (is_sync(step, SyncKind::receive)) {
      const auto sent = sends_.find(step.as<Sync>()->name);
      if (sent == sends_.end()) throw Inexpressible{"its trace stops short"};
      take(trace_[sent->second].role, sent->second + 1);
    }
    if (!is_sync(step, SyncKind::barrier) && !is_sync(step, SyncKind::outlast)) return;
    const auto& own = lanes_[step.role].barriers;
    const auto number = static_cast<std::size_t>(std::lower_bound(own.begin(), own.end(), index) - own.begin());
    for (const auto& [role, lane] : lanes_) {
      if (role == step.role) continue;
      is_sync(step, SyncKind::barrier) && number < lane.barriers.size() ? take(role, lane.barriers[number])
                                                                        : take_all(role);
    }
  }

  const Steps& trace_;
  std::map<std::string, Lane> lanes_;
  std::map<std::string, std::size_t> sends_;
  std::vector<std::size_t> releases_;
  Steps order_;
};

// Beside a finding, only checks that passed are kept, as controls. With no finding, every check must be there.
bool belongs(const Step& step, bool has_finding) {
  if (const Gap* gap = step.as<Gap>()) throw Inexpressible{gap->why};
  if (const Call* call = step.as<Call>(); call != nullptr && call->purpose == CallPurpose::watched)
    throw Inexpressible{"a process ends inside " + call->function};
  const Check* check = step.as<Check>();
  if (step.helper() == Helper::start_timer || step.helper() == Helper::stop_timer) return !has_finding;
  if (check == nullptr) return step.as<Sync>() == nullptr;
  if (has_finding) return check->as_seen && check->judgement == Judgement::control;
  if (!check->as_seen && check->judgement != Judgement::observation)
    throw Inexpressible{"its check " + check->name + " is worked out in the case's own code"};
  return check->as_seen.has_value();
}

bool launches_a_kernel(const Step& step) {
  return step.helper() == Helper::fill_by_kernel || step.helper() == Helper::wrong_bytes_by_kernel ||
         step.helper() == Helper::copy_by_kernel || step.helper() == Helper::add_by_kernel ||
         step.helper() == Helper::publish;
}

// Whether it succeeded, and gave an object or a handle that is used.
bool supplies(const Step& step, const std::set<Variable>& read) {
  const auto written = variables_written(step);
  const auto& returned = step.as<Call>()->returned;
  return returned && returned->value == 0 && std::ranges::any_of(written, [&](Variable variable) {
           return (names_an_object(variable.type) || is_handle(variable.type)) && read.contains(variable);
         });
}

}  // namespace

Script script_of(const Steps& trace, std::optional<std::size_t> finding, std::vector<Process> processes) {
  Orderer orderer{trace};
  if (finding) orderer.take(trace.at(*finding).role, *finding + 1);
  for (const Process& process : finding ? std::vector<Process>{} : processes) orderer.take_all(process.role);
  Steps order = orderer.order();
  Script script{std::move(processes)};
  for (Step& step : order) {
    const auto plays = [&](const Process& process) { return process.role == step.role; };
    if (std::ranges::none_of(script.processes, plays)) throw Inexpressible{"its roles have changed"};
    if ((finding && &step == &order.back()) || belongs(step, finding.has_value()))
      script.steps.push_back(std::move(step));
  }
  if (script.steps.empty()) throw Inexpressible{"it makes no call"};
  return script.calls(Helper::stop_timer) ? timing_script(std::move(script)) : tidied(std::move(script));
}

Script tidied(Script script) {
  std::set<Variable> read;
  std::set<std::string> launching;
  for (const Step& step : script.steps) {
    for (const Variable variable : variables_read(step)) read.insert(variable);
    if (launches_a_kernel(step)) launching.insert(step.role);
  }
  const bool holds = script.calls(Helper::hold) || script.calls(Helper::hold_on_host) ||
                     script.calls(Helper::await_flag) || script.calls(Helper::delay);
  std::erase_if(script.steps, [&](const Step& step) {
    const Call* call = step.as<Call>();
    if (call != nullptr && calls::info_of(*call).has(calls::only_reads))
      return !call->result || !read.contains(*call->result);
    return step.helper() == Helper::load_kernels && !(holds && launching.contains(step.role));
  });
  std::set<std::string> active;
  for (Step& step : script.steps) {
    active.insert(step.role);
    auto* call = std::get_if<Call>(&step.action);
    if (call == nullptr || !call->result || read.contains(*call->result)) continue;
    call->result.reset();
    // No check looks at its result any more, and its refusal must not pass for the finding.
    if (call->purpose == CallPurpose::examined && supplies(step, read)) call->purpose = CallPurpose::required;
  }
  std::erase_if(script.processes, [&](const Process& process) { return !active.contains(process.role); });
  return script;
}

}  // namespace cts::script
