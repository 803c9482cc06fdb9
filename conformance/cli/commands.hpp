// The commands of ipc-cts, one file each. main.cpp fills these options from the command line.
#pragma once

#include "runner/results_folder.hpp"
#include "runner/target.hpp"

namespace cts {

inline constexpr double default_timeout = 60;

struct Options {
  TargetOptions target{};
  std::vector<std::string> globs{};
  std::vector<std::string> words{};
  Profile profile = Profile::standard;
  std::string expected{};
  std::string folder{};
  std::string fault{};
  std::string toolkit{};
  std::optional<std::uint64_t> seed{};
  double timeout = default_timeout;
  int repeat = 1;
  bool resume = false;
  bool fail_fast = false;
  bool disruptive = false;
  bool json = false;
  bool list = false;
};

ExitCode list_command(const Options& options);
ExitCode platform_command(const Options& options);
ExitCode run_command(const Options& options);
ExitCode record_command(const Options& options);
ExitCode judge_command(const Options& options);
ExitCode faults_command(const Options& options);
ExitCode claims_command(const Options& options);
ExitCode exec_command(const Options& options);
ExitCode ctest_command(const Options& options);

// Shared by the commands that run cases.
Plan make_plan(const Options& options, const std::vector<CaseInfo>& cases, const Target& target);

// The standard for stored results: the file named now, or the one named then, or the one that matches.
Standard stored_standard(const Installation& installation, const ResultsFolder& folder, const Plan& plan,
                         const std::string& named = "");

Results judge_folder(const ResultsFolder& folder, const Plan& plan, const Standard& standard);

// Judges the journals, writes results.json and prints the conclusion.
ExitCode close_folder(const ResultsFolder& folder, const Plan& plan, const Standard& standard);

// Writes a command's main output, and throws if it does not all arrive.
void emit(std::string_view text);

void complain(std::string_view message);

}  // namespace cts
