#pragma once

#include "features/trace/watcher.hpp"
#include "runner/process.hpp"

namespace cts::trace {

// Runs the user's command as a shell would: with our streams, terminal and process group. A signal that is sent to us
// is passed on. Gives its exit code, or 128 plus the signal that ended it, and throws if it cannot be started.
int run_job(const Command& command, Watcher& watcher);

// Whether a seccomp filter denies it to this process, and so to the job.
bool lacks_pidfd_getfd();

}  // namespace cts::trace
