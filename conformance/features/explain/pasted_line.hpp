// Finds the error and the call in what a program has printed.
#pragma once

#include "features/explain/knowledge.hpp"

namespace cts {

// By its name, or else its text, or else its number. Null if there is none.
const CudaError* error_in(const std::string& line, const Knowledge& known);

// The first that the suite knows. Empty if there is none.
std::string call_in(const std::string& line, const Knowledge& known);

}  // namespace cts
