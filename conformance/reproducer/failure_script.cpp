#include "model/schedule.hpp"
#include "reproducer/failure_reproducer.hpp"
#include "reproducer/script/ordering.hpp"

namespace cts {
namespace {

using script::Inexpressible;
using script::Judgement;
using script::Steps;

// A gap in the trace is the likelier cause, and says more.
[[noreturn]] void give_up(const Steps& trace, const std::string& why) {
  for (const script::Step& step : trace) {
    if (step.as<script::Gap>() != nullptr) throw Inexpressible{step.as<script::Gap>()->why};
  }
  throw Inexpressible{why};
}

// A forked child reports as its parent.
bool is_of(const script::Step& step, const std::string& role) {
  return step.role == role || step.role == script::child_role;
}

std::size_t check_step(Steps& trace, const Check& lead, const std::string& round) {
  const Judgement kind = lead.status == Status::fail       ? Judgement::contradiction
                         : lead.status == Status::observed ? Judgement::observation
                                                           : Judgement::control;
  for (std::size_t index = 0; index < trace.size(); ++index) {
    auto* check = std::get_if<script::Check>(&trace[index].action);
    if (check == nullptr || check->judgement != kind || !is_of(trace[index], lead.role)) continue;
    if (check->name != lead.local_name || (check->pair ? check->pair->label() : round) != lead.scope) continue;
    if (!check->as_seen) give_up(trace, "its " + check->name + " is worked out in the case's own code");
    if (kind == Judgement::observation && is_finding(lead)) check->judgement = Judgement::change;
    return index;
  }
  give_up(trace, "its trace stops short");
}

// Adds a check after the call that was refused. A role stops at a refusal, and goes on after one in cleaning up.
std::size_t refusal_step(Steps& trace, const Record& record, const RefusedCall& refused) {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < trace.size(); ++index) {
    const script::Call* call = trace[index].as<script::Call>();
    if (call == nullptr || !is_of(trace[index], record.role) || !call->returned) continue;
    if (call->returned->value != refused.result.number || (call->function != refused.function && !call->helper()))
      continue;
    if (record.is<record::Blocked>() || (call->purpose == CallPurpose::clean_up && !found)) found = index;
  }
  if (!found) throw Inexpressible{"the call that was refused is not among its recorded steps"};
  auto& call = std::get<script::Call>(trace[*found].action);
  const bool is_driver = gives_driver_result(call);
  call.purpose = CallPurpose::examined;
  call.result = {is_driver ? script::Type::driver_result : script::Type::runtime_result, 0};
  const script::Check check{call.function, Judgement::refusal, is_driver ? "CUDA_SUCCESS" : "cudaSuccess",
                            refused.result.name, script::Condition{script::Value{*call.result}, *call.returned}};
  trace.insert(trace.begin() + static_cast<std::ptrdiff_t>(*found) + 1,
               {trace[*found].role, check, trace[*found].branch});
  return *found + 1;
}

std::size_t unfinished_step(const Steps& trace, const Check& lead) {
  for (std::size_t index = 0; index < trace.size(); ++index) {
    const script::Call* call = trace[index].as<script::Call>();
    if (call != nullptr && call->purpose == CallPurpose::watched && is_of(trace[index], lead.role)) return index;
  }
  give_up(trace, "it did not stop inside one recorded call");
}

std::optional<std::size_t> finding_step(Steps& trace, const Check& lead, const FailureReport& failure) {
  if (lead.is_answer()) {
    const std::size_t index = check_step(trace, lead, failure.round);
    return is_finding(lead) ? std::optional{index} : std::nullopt;
  }
  if (lead.status == Status::timeout || lead.status == Status::crash) return unfinished_step(trace, lead);
  for (const Record& record : lead.status == Status::blocked ? failure.records : std::vector<Record>{}) {
    const auto* blocked = record.as<record::Blocked>();
    const auto* unreleased = record.as<record::Unreleased>();
    const RefusedCall* refused = blocked != nullptr      ? &blocked->call
                                 : unreleased != nullptr ? &unreleased->call
                                                         : nullptr;
    if (refused != nullptr && record.role == lead.role && refused->text() == lead.value)
      return refusal_step(trace, record, *refused);
  }
  throw Inexpressible{"it has no answer"};
}

std::vector<script::Process> processes_of(const FailureReport& failure, const Round& round) {
  std::vector<script::Process> processes;
  for (const RoleInfo& role : failure.info.roles) {
    const int gpu = round.gpus.empty() ? 0 : round.gpus.at(processes.size());
    processes.push_back({role.name, role.isolation});
    if (role.visible != Visible::all)
      processes.back().visible_gpus = gpus_seen(role.visible, gpu, failure.plan.platform.gpu_count());
  }
  if (std::ranges::find(failure.trace, script::child_role, &script::Step::role) != failure.trace.end() &&
      std::ranges::find(processes, script::child_role, &script::Process::role) == processes.end())
    processes.push_back({script::child_role});
  return processes;
}

}  // namespace

script::Script script_of_failure(const FailureReport& failure, const Round& round) {
  if (failure.trace.empty()) throw Inexpressible{"the run has no trace of its calls"};
  Steps trace = failure.trace;
  const auto finding = finding_step(trace, lead_check(failure.result), failure);
  return script::script_of(trace, finding, processes_of(failure, round));
}

}  // namespace cts
