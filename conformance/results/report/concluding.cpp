#include "results/report/concluding.hpp"

#include "results/report/formats.hpp"
#include "results/report/terminal.hpp"

namespace cts {

Expectations stored_expectations(const Installation& installation, const ResultsFolder& folder, const Plan& plan,
                                 const std::string& named) {
  const bool use_stored = named.empty() && !plan.expected.empty();
  Expectations expectations = installation.expectations(use_stored ? folder.stored_expected_file() : fs::path{named});
  if (use_stored) {
    // Messages should point to the file that people edit, not to its copy.
    for (auto& [key, line] : expectations.file->lines)
      line.place.replace(0, expectations.file->name.size(), plan.expected);
    expectations.file->name = plan.expected;
  }
  installation.match_file(expectations, plan);
  return expectations;
}

Results judge_folder(const ResultsFolder& folder, const Plan& plan, const Expectations& expectations, Detail detail) {
  std::vector<CaseResult> cases;
  Abridger abridger;
  const auto judge = [&](CaseRun run) {
    CaseResult result = judge_case(std::move(run), expectations, plan.platform);
    cases.push_back(detail == Detail::whole ? std::move(result) : abridger.abridged(std::move(result)));
  };
  folder.for_each_case(plan, judge);
  return conclude(plan, std::move(cases), expectations, folder.final_readings());
}

void write_results(const ResultsFolder& folder, const Results& results, const Expectations& expectations) {
  write_results_json(folder.file(RunFile::results), results, [&](const auto& write) {
    for (const CaseResult& result : results.cases) {
      const CaseRun& run = result.run;
      write(run.repeat == 1 ? result
                            : judge_case(folder.read_case(run.id, run.repeat), expectations, results.plan.platform));
    }
  });
  write_file(folder.file(RunFile::junit), junit_report(results, expectations.claims));
}

ExitCode close_folder(const ResultsFolder& folder, const Plan& plan, const Expectations& expectations) {
  const Results results = judge_folder(folder, plan, expectations);
  print_conclusion(results, expectations.claims, folder.path());
  write_results(folder, results, expectations);
  write_file(folder.file(RunFile::page), html_report(results, expectations.claims));
  if (!is_verbose() && results.code != ExitCode::green)
    say(fmt::format("For all the detail: {}\n", shell_line({"ipc-cts", "judge", folder.path(), "--verbose"})),
        Colour::dim);
  say("Results: " + folder.path().string() + "\n", Colour::dim);
  return results.code;
}

}  // namespace cts
