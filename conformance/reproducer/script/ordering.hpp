// From a trace, in which roles ran side by side, to a script, in which they take turns.
#pragma once

#include "base/error.hpp"
#include "calls/script.hpp"

namespace cts::script {

// Numbers a trace's variables and patterns across all roles, and leads each handle back to the call that made it. A
// step that reads an unknown variable gets a gap before it.
Steps linked(Steps trace);

// No straight script does what the round did. The message says why, of the case: "it calls fork".
class Inexpressible : public Error {
 public:
  using Error::Error;
};

// The steps that had to come before `finding`, and then that step; or all of them. The trace must be linked.
Script script_of(const Steps& trace, std::optional<std::size_t> finding, std::vector<Process> processes);

// Of a case that times something and has no finding. It prints its figures.
Script timing_script(Script script);

// Drops what has become pointless: results that nothing reads, processes with no step, and needless loading of kernels.
// A call whose result is no longer read must succeed, if later steps use what it gave.
Script tidied(Script script);

}  // namespace cts::script
