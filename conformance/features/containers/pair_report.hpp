// A pair's result and the advice that follows, in words that are the same in both halves.
#pragma once

#include "features/containers/trials.hpp"
#include "results/diagnosis/obstacles.hpp"

namespace cts {

// A difference is never blamed unless something that it is known to break has failed.
std::vector<Advice> advise(const PairResult& result);

void print_pair(const PairResult& result);
Json pair_json(const PairResult& result);

}  // namespace cts
