// A run on disk: the plan, and a journal and a log for each case. Everything else is derived from these.
#pragma once

#include <functional>

#include "calls/script.hpp"
#include "results/judge/results.hpp"
#include "results/storage/journal.hpp"

namespace cts {

// The files at the top of the folder that `run` and ctest write. The plan is last, since it makes the folder a run's.
CTS_ENUM(RunFile, (expected, "expected.toml"), (results, "results.json"), (junit, "junit.xml"), (page, "report.html"),
         halted, matched, (stuck_calls, "stuck-calls"), (hung_pairs, "hung-pairs"), (readings, "readings.json"),
         (plan, "plan.json"));

inline constexpr std::string_view manifest_file_name = "manifest.json";  // It makes the folder a bundle.
inline constexpr std::string_view checksums_file_name = "SHA256SUMS";    // It seals the bundle.

// Throws if `output` is, or is inside, a bundle or one of the folders that the command reads.
void require_outside(const fs::path& output, const std::vector<std::string>& inputs = {});

class ResultsFolder {
 public:
  explicit ResultsFolder(fs::path path) : path_(std::move(path)) {}

  // A new folder under ./ipc-cts-results, named after the time.
  static ResultsFolder named_by_time();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path file(RunFile which) const { return path_ / name_of(which); }
  [[nodiscard]] bool has_plan() const;
  [[nodiscard]] bool is_bundle() const;

  // Those that exist of the files that a run may write, by their paths in the folder, with the plan last.
  [[nodiscard]] std::vector<fs::path> run_files() const;
  // Removes the cases' folders that are empty.
  void prune() const;

  // Throws if the folder holds anything, or is inside a bundle. `other_remedy` ends the message if that is a run.
  void require_unused(std::string_view other_remedy = "") const;

  // Stores the plan, with the text of the expected file if the plan names one.
  void begin(const Plan& plan, const std::string& expected_source = "") const;
  // Adds whatever `begin` was killed before making.
  void furnish(const Plan& plan) const;
  [[nodiscard]] Plan read_plan() const;
  [[nodiscard]] fs::path stored_expected_file() const { return file(RunFile::expected); }

  // Held for as long as one supervisor writes here. Throws if another does.
  [[nodiscard]] Descriptor lock() const;

  [[nodiscard]] fs::path journal(const std::string& id, int repeat) const;
  [[nodiscard]] fs::path trace(const std::string& id, int repeat) const;
  [[nodiscard]] fs::path walk_finding(const std::string& id, int repeat) const;
  [[nodiscard]] fs::path log(const std::string& id, int repeat) const;
  [[nodiscard]] bool has_started(const std::string& id, int repeat) const;
  [[nodiscard]] CaseRun read_case(const std::string& id, int repeat) const;

  // What a replay plays.
  void write_script(const std::string& id, const script::Script& script) const;
  [[nodiscard]] script::Script read_script(const std::string& id) const;

  // The calls that have waited for a latch so far. They are kept here because ctest runs each case in a new process.
  [[nodiscard]] std::vector<std::string> stuck_calls() const;
  void add_stuck_call(const std::string& function) const;

  // The pairs that have hung so far, and are not tried again.
  [[nodiscard]] std::set<Pair> hung_pairs() const;
  void set_hung_pairs(const std::set<Pair>& pairs) const;

  void write_final_readings(const FinalReadings& readings) const;
  // Empty if the run never took them.
  [[nodiscard]] FinalReadings final_readings() const;

  // Every run that was planned or started, in order.
  void for_each_case(const Plan& plan, const std::function<void(CaseRun)>& visit) const;
  [[nodiscard]] std::vector<CaseRun> read_cases(const Plan& plan) const;

 private:
  fs::path path_;
};

}  // namespace cts
