// What the supervisor and a rank say to each other when it is handed one step at a time. A descriptor that the step
// sends or receives travels beside the message.
#pragma once

#include "calls/script.hpp"

namespace cts {

using HandleBytes = std::vector<std::uint8_t>;

// A step of a looping thread is only kept. The next `join_threads` runs those threads, and so does each one after it.
struct StepRequest {
  script::Step step{};
  HandleBytes handle{};  // that the step reads

  [[nodiscard]] std::string text() const;  // as to_line gives it, and sooner
};

// One call of a looping thread.
struct TimedAnswer {
  int thread = 0;
  int step = 0;  // among those of its thread
  int result = 0;
  std::string result_name{};
  std::int64_t output = 0;
  std::int64_t began = 0;  // in nanoseconds, on a clock of the process
  std::int64_t ended = 0;
};

struct StepAnswer {
  int result = 0;  // of CUDA's, or 0
  std::string result_name{};
  std::int64_t output = 0;         // the pointer or the number that it gave
  HandleBytes handle{};            // that it gave
  std::string detail{};            // where a comparison first differed
  std::optional<Record> record{};  // If it has one, the answer itself is still to come.
  std::vector<TimedAnswer> history{};
};

CTS_DECLARE_JSON(StepRequest);
CTS_DECLARE_JSON(TimedAnswer);
CTS_DECLARE_JSON(StepAnswer);

}  // namespace cts
