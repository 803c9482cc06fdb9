// A script as one plain CUDA file.
#pragma once

#include <set>

#include "base/files.hpp"
#include "calls/script.hpp"

namespace cts::script {

struct Program {
  std::string text;
  std::string build_command;
};

// On other GPUs than these, the right answers may be others.
struct NeededGpus {
  std::vector<std::vector<std::optional<bool>>> peers;  // [a][b]: whether a must reach b, if that matters
  bool and_no_more = false;
};

// GPU 0, if it selects none.
std::set<int> gpus_selected_by(const Script& script);

// `remarks` go in the opening comment. `architecture` is such as sm_90, and is named only if there is a kernel.
Program program_of(const Script& script, const fs::path& sources, const std::vector<std::string>& remarks,
                   const std::string& architecture, const NeededGpus& needed);

// The snippets that a script's program needs, each whole.
struct Support {
  std::set<std::string> headers{};  // the system's and CUDA's
  std::string code{};
  bool has_kernels = false;
};

Support support_for(const Script& script, const fs::path& sources, bool requires_gpus);

// Only then does the driver make files in /dev/shm.
bool has_interprocess_events(const Script& script);

// Lets the driver see the program's own shm_open and shm_unlink.
inline constexpr std::string_view flags_to_leave_no_files = " -ldl -Xlinker -E";

}  // namespace cts::script
