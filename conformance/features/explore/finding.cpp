#include "base/text.hpp"
#include "features/explore/result_checker.hpp"
#include "reproducer/script/findings.hpp"
#include "reproducer/script/ordering.hpp"
#include "rules/rules.hpp"

namespace cts::explore {
namespace {

using script::Call;
using script::Condition;
using script::Number;
using script::Type;
using script::Value;

Condition condition_of_wrong_answer(const PlannedStep& planned, Id op, Call& call) {
  if (planned.want == Want::data || planned.want == Want::unmapped) {
    call.result = spare_variable(planned.want == Want::data ? Type::size : Type::integer, op);
    return {Value{*call.result}, Number{0}, false};
  }
  if (planned.want == Want::ready || planned.want == Want::not_ready) {
    call.result = spare_variable(Type::runtime_result, op);
    call.purpose = CallPurpose::polled;
    call.patience = std::max(call.patience, seconds_to_stay_pending);
    return {Value{*call.result},
            planned.want == Want::ready ? Number{0, {"cudaSuccess"}} : Number{600, {"cudaErrorNotReady"}}, false};
  }
  return {Value{variables_written(planned.step).at(0)}, planned.wanted, planned.want == Want::new_handle};
}

void add_failing_step(const Mismatch& mismatch, Id op, script::Script& script) {
  const std::string& role = mismatch.planned.step.role;
  script.steps.push_back({role, mismatch.call()});
  auto& call = std::get<Call>(script.steps.back().action);
  if (mismatch.failure == Failure::refusal) return end_with_refusal(script, *mismatch.result);
  if (mismatch.failure != Failure::wrong_answer) return void(call.purpose = CallPurpose::watched);
  const Condition condition = condition_of_wrong_answer(mismatch.planned, op, call);
  script.steps.push_back({role, script::Check{name_of(*mismatch.planned.promise), script::Judgement::contradiction,
                                              mismatch.wanted, mismatch.seen, condition}});
}

}  // namespace

script::Script script_of(const Finding& finding) {
  script::Script script;
  State state = initial_state();
  for (const Operation& op : finding.operations) {
    if (op.kind == Kind::start) script.processes.push_back({role_of(op.process)});
    for (PlannedStep& planned : steps_of(op, state)) {
      if (&op == &finding.operations.back() && planned.step == finding.mismatch.planned.step) break;
      script.steps.push_back(std::move(planned.step));
    }
    apply(op, state);
  }
  add_failing_step(finding.mismatch, finding.operations.back().id, script);
  return tidied(std::move(script));
}

std::size_t steps_in(const script::Script& script) {
  return static_cast<std::size_t>(
      std::ranges::count_if(script.steps, [](const script::Step& step) { return step.as<Call>() != nullptr; }));
}

}  // namespace cts::explore
