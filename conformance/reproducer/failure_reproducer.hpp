// A failure's script, and that as repro.cu.
#pragma once

#include "channel/launch_config.hpp"
#include "reproducer/bug_report.hpp"
#include "reproducer/script/program.hpp"

namespace cts {

// It must have a script.
script::Program reproducer_of(const FailureReport& failure, const Round& round, const Claims& claims,
                              const fs::path& sources);

// Throws script::Inexpressible if there can be none.
script::Script script_of_failure(const FailureReport& failure, const Round& round);

}  // namespace cts
