#pragma once

#include "judge/fleet.hpp"

namespace cts {

void print_comparison(const Comparison& comparison);
Json comparison_json(const Comparison& comparison);

}  // namespace cts
