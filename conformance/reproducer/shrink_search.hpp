// Replays a script, and shrinks it by replaying it.
#pragma once

#include "calls/script.hpp"
#include "channel/launch_config.hpp"
#include "results/judge/results.hpp"
#include "runner/target.hpp"

namespace cts {

// Has ranks play a script, and says whether its finding showed.
enum class ReplayResult { present, absent, unknown };

// A replay that takes longer than `seconds` is killed.
ReplayResult replay(const ReplayConfig& replaying, const Setting& setting, const Installation& installation,
                    double seconds);

struct Shrinking {
  std::optional<script::Script> script{};
  std::string why_not{};
  std::size_t replays = 0;  // on the machine that has the finding
  std::string error{};      // It may name a path, so it is for the terminal alone.

  [[nodiscard]] std::string in_words(const script::Script& whole) const;
};

// Whether the script's finding shows on a simulated machine that keeps to the documentation. Only if it is absent there
// does the script tell against another machine. It needs no GPU.
ReplayResult result_on_reference(const script::Script& script, const Platform& platform,
                                 const Installation& installation);

// Replays on this machine, or on the plan's simulated one, for at most a minute and a half.
//
// Dropping a step can make a script fail on any machine: drop the write, and the data is always wrong. So a candidate
// must also pass on a simulated machine that keeps to the documentation, with its work run at once and run late. That
// comes first, so a real GPU is given no script that is illegal.
Shrinking shrink_by_replay(const script::Script& script, const Plan& plan, const Installation& installation);

}  // namespace cts
