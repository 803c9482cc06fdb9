#pragma once

#include "judge/results.hpp"

namespace cts {

// The text of results.json.
std::string results_json(const Results& results);

}  // namespace cts
