#pragma once

#include "judge/expected.hpp"

namespace cts {

// The expected file that these runs imply. Throws if they left anything unlearnt, or if repeats disagree.
// A failure that is no known deviation gets an empty reason, so the file does not load until someone explains it.
std::string record_expected(const Platform& platform, const std::vector<CaseRun>& runs,
                            const std::vector<Deviation>& deviations);

}  // namespace cts
