// The checks that need attention, in groups that have one cause, and what to say of each group.
#pragma once

#include "results/report/wording.hpp"

namespace cts {

// Findings that would read alike, or that one call's error is behind.
struct FindingGroup {
  std::string case_id;
  int repeat;  // of the first
  const Check* first;
  std::vector<std::string> names{};
  std::vector<std::string> cases{};
  std::string last_output{};
};

// `by_check` keeps checks of different promises apart, for a report that has an entry for each case.
enum class Grouping { by_call, by_check };

// The worst come last.
std::vector<FindingGroup> grouped_findings(std::span<const CaseResult> cases, Grouping grouping = Grouping::by_call);

// Those that make the run red, the worst and widest first. All that fails on the diagnosed pairs is one group, and so
// are stalls, deaths by one signal, and data that is wrong in one way.
std::vector<FindingGroup> red_findings(const Results& results);

// "cudaFree returned cudaErrorInvalidValue", if a call's error is behind the check. Otherwise empty.
std::string refusal_in(const Check& check);

// The promise, wanted and seen, the process and the line, the first `most_named` alike, and how to repeat it.
Fields explain(const FindingGroup& group, const Plan& plan, const Claims& claims, std::size_t most_named);

// Those fields as indented lines.
std::string finding_text(const Fields& fields);
std::string finding_title(const FindingGroup& group);

}  // namespace cts
