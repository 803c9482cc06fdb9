// What each command's exit code means. --help, the man page and the reference all print this table.
#pragma once

#include <array>

#include "base/text.hpp"

namespace cts {

struct ExitCodes {
  std::vector<std::string> commands;    // none for all the rest
  std::array<std::string, 3> meanings;  // of 0, 1 and 2
  std::string other{};
};

// clang-format off
inline const std::vector<ExitCodes> exit_codes{
    {{"doctor"}, {"Works, perhaps with a caution", "Degraded or broken", "Unknown"},
     "With --format nagios: 0 works, 1 degraded, 2 broken, 3 unknown"},
    {{"trace"}, {"Clean, and the program exited 0", "An error or a warning is not suppressed",
     "The trace is incomplete, or saw no CUDA process"}, "A clean trace exits as the program did"},
    {{"run"}, {"Green", "Red, even if some check has no answer", "No usable GPU, or a check has no answer"},
     "77: every selected case was skipped"},
    {{"judge"}, {"Green, or a clean trace", "Red, or a trace with findings", "No answer"}, "77: as for run"},
    {{"explore"}, {"Nothing was found", "Something was found",
     "Interrupted with nothing found, or the finding may be the suite's own mistake"}, "77: as for run"},
    {{"pair"}, {"All that both halves support works", "A kind of sharing fails", "No answer"},
     "77: they support none"},
    {{"report"}, {"Written", "", "Not written, or --shrink could not shrink it"},
     "Its repro.cu exits 0 if the finding is absent, 1 if it shows, and 2 if it cannot tell"},
    {{"compare"}, {"The runs behave the same",
     "They differ; a pair is slow under --fail-slow; or a node is not certified under --verify",
     "A run is unreadable, a copy or incomplete, or the runs share too few cases"}},
    {{"certify", "verify"}, {"Granted", "Denied", "It could not start, or only a check with no answer denies it"}},
    {{"faults"}, {"Every fault was caught", "A fault never fired or was missed, or a case or a claim catches none",
     "A case has no answer without a fault"}, "77: this machine can try none"},
    {{"claims"}, {"No gaps", "The claims have gaps", ""}},
    {{"exec"}, {"", "", "The program could not be started"},
     "Otherwise the program's own; 70 if the simulator lacks a call or a kernel"},
    {{}, {"Done", "", "Not done"}},
};
// clang-format on

inline constexpr const char* common_exit_code = "Every command also exits 2 for a wrong option or file.";

// A line for each code.
inline std::vector<std::string> exit_code_lines(const std::string& command) {
  const auto is_its = [&](const ExitCodes& row) { return row.commands.empty() || contains(row.commands, command); };
  const ExitCodes& row = *std::ranges::find_if(exit_codes, is_its);
  std::vector<std::string> lines;
  for (std::size_t code = 0; code < row.meanings.size(); ++code) {
    if (!row.meanings[code].empty()) lines.push_back(std::to_string(code) + ": " + row.meanings[code] + ".");
  }
  if (!row.other.empty()) lines.push_back(row.other + ".");
  lines.emplace_back(common_exit_code);
  return lines;
}

}  // namespace cts
