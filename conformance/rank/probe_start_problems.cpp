#include "base/text.hpp"
#include "model/start_errors.hpp"
#include "rank/probe.hpp"

namespace cts {

std::optional<StartProblem> known_start_problem(cudaError_t result, const std::string& what) {
  if (result == cudaErrorInvalidDevice && environment("CUDA_VISIBLE_DEVICES").empty()) return std::nullopt;
  for (const StartError& error : start_errors) {
    if (contains(error.numbers, static_cast<int>(result)))
      return StartProblem{error.cause, fmt::format("{}, {}", what, error.why), error.step};
  }
  return std::nullopt;
}

}  // namespace cts
