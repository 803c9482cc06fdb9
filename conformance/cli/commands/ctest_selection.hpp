#pragma once

#include <string>
#include <vector>

namespace cts {

// The tests that the ctest which started this process is about to run. ctest tells a fixture nothing of its selection,
// so its own options are put to it again. Gives none if the selection cannot be repeated; the plan is then whatever
// starts.
std::vector<std::string> tests_selected_by_ctest(const std::string& declarations);

}  // namespace cts
