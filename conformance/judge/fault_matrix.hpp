// Whether the cases notice the faults that they name.
#pragma once

#include "judge/outcomes.hpp"
#include "model/faults.hpp"

namespace cts {

// One case, run with one fault, beside the same case without it.
struct Trial {
  std::string fault{};
  std::string case_id{};
  bool fired = false;
  bool caught = false;
  std::vector<std::string> turned{};  // the named checks and observations that the fault changed
  std::string remark{};               // how the run ended, if early
};

Trial compare_runs(const FaultInfo& fault, const CaseRun& healthy, const CaseRun& faulty);

// Why the trials do not prove these cases, one line for each gap.
std::vector<std::string> gaps_in(const std::vector<Trial>& trials, const std::vector<std::string>& case_ids);

}  // namespace cts
