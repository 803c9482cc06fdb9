// Plays a job's calls with our data in place of its own, and compares every byte that the rules say is settled.
#pragma once

#include "features/trace/replay/job_steps.hpp"

namespace cts::trace {

struct ReplayLimits {
  Bytes largest_allocation = INT64_MAX;  // A larger one is scaled down to this, which is then a power of two.
  std::vector<Bytes> room{};             // on each GPU
  Bytes bytes_moved = 0;
  std::size_t steps = 6000;
  std::size_t processes = 32;
  bool moves_data = true;
};

// What a replay ran out of. It stops there.
enum class Shortage { none, steps, bytes, room };

struct BuiltReplay {
  script::Script script{};
  Shortage shortage = Shortage::none;
  std::size_t calls_played = 0;
  std::size_t transfers_played = 0;
  std::size_t allocations_scaled = 0;
  std::size_t calls_refused = 0;
  Bytes bytes_allocated = 0;
  Bytes bytes_compared = 0;
  bool shares = false;  // with another process, or between GPUs
  bool has_last_call = false;
};

// Without data, the script ends at the last of the calls.
BuiltReplay build_replay(const std::vector<JobCall>& calls, const ReplayLimits& limits);

}  // namespace cts::trace
