// What the supervisor tells the ranks of one launch.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "calls/script.hpp"
#include "model/round.hpp"

namespace cts {

// If this is set, a rank refuses any other case, whoever wrote its config.
inline constexpr const char* only_case_variable = "IPC_CTS_ONLY_CASE";

// A script that the ranks play in place of a case.
struct ReplayConfig {
  script::Script script{};
  double longest_wait = 0;     // seconds, for a poll and for a watched call
  double least_wait = 0;       // seconds for which any query is polled, so that it is not ready only if it is held
  bool finishes_work = false;  // Afterwards the ranks release their streams, and all their work must succeed.
};

struct LaunchConfig {
  std::string subject{};  // a case id
  std::vector<std::string> roles{};
  std::vector<Round> rounds{};
  int ranks = 0;
  double timeout = 0;  // seconds, for each round that has no turn, and for the ranks to exit
  std::uint64_t seed = 0;
  std::vector<Need> has{};
  std::vector<std::vector<bool>> peers{};                 // [a][b]: a is advertised to reach the memory of b
  std::vector<std::string> pci{};                         // the address of each GPU
  std::uint64_t context_bytes = std::uint64_t{1} << 30U;  // at most
  bool nvml_reads_memory = false;                         // Under MIG it reads the whole GPU's, and not the instance's.
  bool is_hurried = false;
  bool keeps_trace = true;                 // Writing one is a fifth of the time of a simulated `doctor`.
  std::vector<std::string> stuck_calls{};  // for the supervisor alone: those that have waited for a latch in this run
  std::optional<ReplayConfig> replaying{};
  std::string library{};  // that has the case, if it is the user's own

  [[nodiscard]] const std::string& subject_of(const Round& round) const {
    return round.turn ? round.turn->subject : subject;
  }
  [[nodiscard]] const std::vector<std::string>& roles_of(const Round& round) const {
    return round.turn ? round.turn->roles : roles;
  }
};

CTS_DECLARE_JSON(ReplayConfig);
CTS_DECLARE_JSON(LaunchConfig);

}  // namespace cts
