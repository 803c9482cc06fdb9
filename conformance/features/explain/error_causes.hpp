// CUDA's errors, their causes and what has been measured of the calls. explanations.toml says what its rows mean.
#pragma once

#include "results/storage/installation.hpp"

namespace cts {

// The runtime and the driver have two names for one number.
struct CudaError {
  int number = 0;
  std::vector<std::string> names{};  // the runtime's first
  std::string text{};                // as the runtime prints it; empty if only the driver has this error

  [[nodiscard]] std::string label() const { return fmt::format("{} ({})", names.front(), number); }
};

// Those of the toolkit that the suite was built with.
std::vector<CudaError> read_cuda_errors(const fs::path& texts);

// A call that is known to give an error for some cause.
struct ErrorEvidence {
  std::string call{};  // empty for any
  int error = 0;
  std::string basis{};  // where it was measured or read
};

struct ErrorCause {
  std::string says{};
  std::vector<std::string> fixes{};  // several if it depends on how the processes are started
  std::string rule{};
  std::string mark{};  // It comes first if a pasted line has this text.
  std::vector<ErrorEvidence> evidence{};
};

struct MeasuredFact {
  std::vector<std::string> calls{};
  std::string says{};
  std::string case_id{};
};

struct Explanations {
  std::vector<ErrorCause> causes{};  // the likeliest first
  std::vector<MeasuredFact> measured{};
  std::vector<std::string> unsupported{};  // checks that no file of a real platform bears out; their rows are left out
};

struct Knowledge;
Explanations read_explanations(const fs::path& file, const Knowledge& known);

}  // namespace cts
