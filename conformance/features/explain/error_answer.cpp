// The causes of an error, and what is known of a call's errors and costs.
#include "base/text.hpp"
#include "features/explain/explanation.hpp"

namespace cts {
namespace {

// The runtime's form of a call and the driver's mostly differ only in their prefix.
bool is_same_call(std::string_view one, std::string_view other) {
  const auto stem = [](std::string_view name) {
    return name.starts_with("cu") ? name.substr(name.starts_with("cuda") ? 4 : 2) : name;
  };
  return stem(one) == stem(other);
}

// A numbered entry for each cause that gives this error from this call, or from any if none is named.
std::vector<std::string> causes_in_words(const CudaError& error, const Occasion& occasion, const Knowledge& known) {
  constexpr std::size_t most_calls = 3;
  const std::string& call = occasion.call;
  std::vector<ErrorCause> causes = known.explanations.causes;
  std::stable_partition(causes.begin(), causes.end(), [&](const ErrorCause& cause) {
    return !cause.mark.empty() && occasion.line.find(cause.mark) != std::string::npos;
  });
  std::vector<std::string> entries;
  for (const ErrorCause& cause : causes) {
    std::vector<std::string> calls;
    std::string basis;
    for (const ErrorEvidence& one : cause.evidence) {
      if (one.error != error.number || !(call.empty() || one.call.empty() || is_same_call(one.call, call))) continue;
      if (basis.empty()) basis = one.basis;
      if (!one.call.empty() && one.call != call) add_once(calls, one.call);
    }
    if (basis.empty()) continue;
    entries.push_back(fmt::format("{}. {}\n   Fix: {}\n   {}{}{}", entries.size() + 1, cause.says,
                                  joined(cause.fixes, "\n   "),
                                  calls.empty() ? "" : "Given by " + joined_briefly(calls, most_calls) + ". ", basis,
                                  cause.rule.empty() ? "" : " Rule " + cause.rule + "."));
  }
  return entries;
}

std::vector<std::string> deviations_of_call(const std::string& call, const Knowledge& known) {
  std::vector<std::string> entries;
  const auto cites_it = [&](const Citation& citation) { return is_same_call(citation.function, call); };
  for (const Deviation& deviation : known.expectations.deviations) {
    if (std::ranges::none_of(known.expectations.claims.find(deviation.claim).citations, cites_it)) continue;
    for (const ExpectedFile& file : known.hardware) {
      if (std::ranges::any_of(file.lines, [&](const auto& line) { return line.second.deviation == deviation.id; }))
        add_once(entries, "A known deviation: " + deviation.says);
    }
  }
  return entries;
}

}  // namespace

void add_causes(const CudaError& error, const Occasion& occasion, const Knowledge& known, ScreenAnswer& answer) {
  const std::string& call = occasion.call;
  answer.heading(error.label() + (call.empty() ? "" : " from " + call));
  std::vector<std::string> other_names;
  if (!error.text.empty()) other_names.push_back(fmt::format("CUDA prints it as \"{}\".", error.text));
  if (error.names.size() > 1) other_names.push_back(fmt::format("The driver calls it {}.", error.names.back()));
  if (!other_names.empty()) answer.section("", {joined(other_names, "\n")});

  const auto of_call = causes_in_words(error, occasion, known);
  const auto of_any = causes_in_words(error, {"", occasion.line}, known);
  if (of_any.empty()) answer.section("Causes", {"The suite knows of none that has to do with sharing or peer access."});
  answer.section(of_call.size() > 1 ? "Causes, the likeliest first" : "Cause", of_call);
  if (of_call.empty()) answer.section("No cause is known for this call. In others, the likeliest first", of_any);
  if (call.empty() && of_any.size() > 4)
    answer.next_step(fmt::format("Name the call, to leave only its causes: ipc-cts explain CALL {}", error.number));
}

void add_measured(const std::string& call, const Knowledge& known, ScreenAnswer& answer) {
  std::vector<std::string> entries;
  for (const MeasuredFact& fact : known.explanations.measured) {
    if (std::ranges::any_of(fact.calls, [&](const auto& one) { return is_same_call(one, call); }))
      entries.push_back(fmt::format("{} ({})", fact.says, fact.case_id));
  }
  for (const auto& entry : deviations_of_call(call, known)) entries.push_back(entry);
  answer.section("Measured on one real GPU", entries);
}

void add_errors_of(const std::string& call, const Knowledge& known, ScreenAnswer& answer) {
  std::vector<std::string> labels;
  for (const ErrorCause& cause : known.explanations.causes) {
    for (const ErrorEvidence& one : cause.evidence) {
      if (one.error != 0 && is_same_call(one.call, call)) add_once(labels, known.error_numbered(one.error)->label());
    }
  }
  if (labels.empty()) return;
  answer.section("Errors with known causes", {joined(labels)});
  answer.next_step(fmt::format("For the causes of an error: ipc-cts explain {} ERROR", call));
}

}  // namespace cts
