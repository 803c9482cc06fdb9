#pragma once

#include "features/explain/answer.hpp"
#include "features/explain/knowledge.hpp"

namespace cts {

// Where an error came up. Either may be empty.
struct Occasion {
  std::string call{};
  std::string line{};  // as it was pasted
};

// Several subjects may have one name.
void print_explanation(const std::vector<Subject>& subjects, const Occasion& occasion, const Knowledge& known,
                       AnswerLength length);

void add_causes(const CudaError& error, const Occasion& occasion, const Knowledge& known, ScreenAnswer& answer);
void add_measured(const std::string& call, const Knowledge& known, ScreenAnswer& answer);
void add_errors_of(const std::string& call, const Knowledge& known, ScreenAnswer& answer);

// What the expected files of real platforms say, in words. Platforms that say the same share their lines.

// Each observation and failure of one case.
std::vector<std::string> recorded_for_case(const CaseInfo& info, const Knowledge& known);

// The failures of these claims, and which of the cases that check them could not run.
std::vector<std::string> recorded_for_claims(const std::vector<std::string>& claims, const Knowledge& known);

// The situations in which any of these errors came.
std::vector<std::string> recorded_for_errors(const std::vector<std::string>& errors, const Knowledge& known);

}  // namespace cts
