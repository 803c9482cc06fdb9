// The few words in which the screen, the pages and the manual give a result. JSON and JUnit have finer ones.
#pragma once

#include "results/judge/results.hpp"

namespace cts {

// From best to worst. Those from `no_answer` on keep a run from being green.
CTS_ENUM(ResultWord, passed, (failed_as_expected, "failed as expected"), (differed_in_detail, "differed in a detail"),
         skipped, (no_answer, "no answer"), changed, failed);

ResultWord word_for(const Check& check);
ResultWord word_for(const CaseResult& result);

// Of a pair of GPUs, whatever was expected.
ResultWord word_for(Status status);

// How it failed, if "failed" does not say it, as in "timeout". Otherwise empty.
std::string manner_of(Status status);

// A stored outcome, such as "fail zeros", as "failed: zeros". Any other text stays as it is.
std::string outcome_in_words(const std::string& stored);

// "3 cases passed, and 1 was skipped", of those whose word is from `least` to `most`. Empty if there are none.
std::string count_in_words(const std::vector<CaseResult>& cases, ResultWord least, ResultWord most);

}  // namespace cts
