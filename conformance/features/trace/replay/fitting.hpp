// Fits a traced job to a machine: its GPUs, its memory, and the time that a case may take.
#pragma once

#include "features/trace/replay/replay_builder.hpp"
#include "model/platform.hpp"

namespace cts::trace {

// Renumbers the job's GPUs as the platform's: the same ones if it has them, and else any with peer access where the job
// needs it. Throws if there are none. Gives whether they are the same.
bool move_to(const Platform& platform, TracedJob& job);

// Of a call that gives one GPU access to another's memory. None if the platform lacks either.
std::optional<bool> is_between_peers(const JobCall& call, const TracedJob& job, const Platform& platform);

ReplayLimits limits_on(const Platform& platform, const std::vector<JobCall>& calls);

struct FittedReplay {
  BuiltReplay built{};
  std::vector<std::string> remarks{};  // on all that differs from the job
};

// Folds loops, and then scales allocations down, until it fits. The job must have been moved to the platform.
FittedReplay fit_replay(const TracedJob& job, const Platform& platform);

}  // namespace cts::trace
