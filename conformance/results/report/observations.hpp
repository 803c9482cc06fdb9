// What a case saw and measured, in sentences, for someone who has asked for that case by name.
#pragma once

#include "results/judge/verdicts.hpp"

namespace cts {

std::vector<std::string> observation_lines(const CaseResult& result, const Claims& claims);

}  // namespace cts
