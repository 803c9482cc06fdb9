// report.md: one round of one case, told to somebody who does not have the suite.
#pragma once

#include "calls/script.hpp"
#include "results/judge/results.hpp"
#include "toolkit/toolkit.hpp"

namespace cts {

struct FailureReport {
  Plan plan{};
  CaseInfo info{};
  CaseResult result{};
  int repeats = 0;
  int repeats_with_finding = 0;
  std::string round{};                     // the label of the round that is told
  std::vector<Record> records{};           // of that round
  script::Steps trace{};                   // of that round, linked; a run stored by 0.2.0 has none
  std::optional<script::Script> script{};  // what the reproducer does, if there is one
  bool is_shrunk = false;
  std::string about_reproducer{};  // why there is none, or whether it is shrunk
  std::string source{};            // of the case, if there is none
  std::optional<Diagnosis> diagnosis{};
  std::string build_command{};
  std::string version{};    // of the suite that writes the report
  bool identifies = false;  // If not, all the above is anonymous, and no PCI address is given.
};

// The check that the report is about: the worst, and of equals one between different GPUs.
const Check& lead_check(const CaseResult& result);

// A failure, or an observation that differs from the expected file.
bool is_finding(const Check& check);

// The variables that the reproducer needs to run as the ranks did, each followed by a space.
std::string variables_of_run(const Plan& plan);

// The parts that a trace's report has too.
std::string markdown_row(std::vector<std::string> cells);
std::string markdown_table(const std::vector<std::string>& titles, const std::string& rows);
std::string promise_of(const Claim& claim, const std::optional<Toolkit>& toolkit);
std::string steps_section(const script::Script& script, std::string_view failure_heading);
std::string platform_section(const Plan& plan, Pair pair, bool identifies);

// With no toolkit, it gives the suite's paraphrase of each promise, and says so.
std::string bug_report(const FailureReport& failure, const Claims& claims, const std::optional<Toolkit>& toolkit);

}  // namespace cts
