// What a run comes to, in a few sentences. The screen and the page both open with these.
#pragma once

#include "results/report/findings.hpp"

namespace cts {

// What failed or has no answer, the likely cause, and the next step. For a green run, any caution.
// `folder` is for the commands that it suggests.
std::vector<std::string> answer_lines(const Results& results, const std::string& folder);

// The symptom of a finding, in a few words.
std::string symptom_of(const FindingGroup& group);

// What the run could not test, for lack of something.
std::vector<std::string> skipped_lines(const Results& results);

}  // namespace cts
