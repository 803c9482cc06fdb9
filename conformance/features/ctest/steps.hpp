// What the steps of a run under ctest are made of.
#pragma once

#include <string>
#include <vector>

#include "results/storage/installation.hpp"
#include "results/storage/results_folder.hpp"
#include "runner/planning.hpp"

namespace cts {

struct CtestOptions {
  Plan asked = default_plan();
  std::string folder;
  std::vector<std::string> traces;
  std::vector<std::string> libraries;
  bool only_own = false;  // In a user's project, the suite's own cases are no tests.
  std::vector<std::string> words;
};

// What the ctest which started this process was asked to run.
struct CtestRequest {
  std::vector<std::string> names;   // the patterns of -R
  std::vector<std::string> labels;  // and of -L
  bool reruns_failed = false;
};

bool is_started_by_ctest();

CtestRequest request_to_ctest();

// The tests that the ctest which started this process is about to run. ctest tells a fixture nothing of its selection,
// so its own options are put to it again. Gives none if the selection cannot be repeated; the plan is then whatever
// starts.
std::vector<std::string> tests_selected_by_ctest(const std::string& declarations);

// CMake code that declares a set-up, a test for each case of the profile, and a summary. It declares the other cases
// too if ctest was asked for one of them, by its name or by its profile's label.
std::string test_declarations(const Installation& installation, const std::vector<CaseInfo>& replays,
                              const CtestOptions& options);

// The results folder that ctest uses again and again. Its plan says which run of ctest wrote it, if one did.
bool was_set_up_by(const ResultsFolder& folder, const std::string& run);

// Moves the last run's files aside. It moves and deletes only what such a run wrote. Throws, having changed nothing, if
// the folder is somebody else's or a file of theirs is in the way.
void clear_for_ctest(const ResultsFolder& folder);

// Under ctest each case is a process of its own, so one more process holds the keep-alive process from the set-up to
// the summary.
// Starts that process, which outlives this one. Does nothing unless ctest started this one.
void start_keep_alive_holder(const Installation& installation, const std::string& folder, const std::string& run);

// What it runs: holds one until stop_keep_alive_holder is called, or that ctest has ended.
void hold_keep_alive(const Target& target, const std::string& run, const std::string& ctest_pid);

// Returns when the keep-alive process of this run of ctest is gone, if it has one.
void stop_keep_alive_holder(const std::string& run);

}  // namespace cts
