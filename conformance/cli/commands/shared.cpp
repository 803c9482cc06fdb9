#include <random>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/results_json.hpp"
#include "report/terminal.hpp"

namespace cts {

Plan make_plan(const Options& options, const std::vector<CaseInfo>& cases, const Target& target) {
  if (!options.fault.empty()) find_fault(target.installation().faults(), options.fault);
  Plan plan{.version = version(),
            .program_hash = target.installation().program_hash(),
            .profile = options.profile,
            .seed = options.seed.value_or(std::random_device{}()),
            .timeout = options.timeout,
            .repeat = options.repeat,
            .disruptive = options.disruptive,
            .fail_fast = options.fail_fast,
            .sim = options.target.sim,
            .topology = options.target.topology,
            .fault = options.fault,
            .expected = options.expected,
            .preload = environment("LD_PRELOAD"),
            .platform = target.probe(options.timeout)};
  for (const CaseInfo& info : cases) plan.cases.push_back(info.id);
  return plan;
}

Standard stored_standard(const Installation& installation, const ResultsFolder& folder, const Plan& plan,
                         const std::string& named) {
  const bool use_stored = named.empty() && !plan.expected.empty();
  Standard standard = installation.standard(use_stored ? folder.stored_expected_file() : fs::path{named});
  if (use_stored) {
    // Messages should point to the file that people edit, not to its copy.
    for (auto& [key, line] : standard.file->lines) line.place.replace(0, standard.file->name.size(), plan.expected);
    standard.file->name = plan.expected;
  }
  installation.match_file(standard, plan.platform);
  return standard;
}

Results judge_folder(const ResultsFolder& folder, const Plan& plan, const Standard& standard) {
  std::vector<CaseResult> cases;
  for (CaseRun& run : folder.read_cases(plan)) cases.push_back(judge_case(std::move(run), standard, plan.platform));
  return conclude(plan, std::move(cases), standard);
}

ExitCode close_folder(const ResultsFolder& folder, const Plan& plan, const Standard& standard) {
  const Results results = judge_folder(folder, plan, standard);
  print_conclusion(results, standard.claims);
  write_file(folder.path() / "results.json", results_json(results));
  say("Results: " + folder.path().string() + "\n", Colour::dim);
  return results.code;
}

void emit(std::string_view text) { write_all(STDOUT_FILENO, text, "to standard output"); }

void complain(std::string_view message) {
  std::fputs(fmt::format("ipc-cts: {}\n", printable(message)).c_str(), stderr);
}

}  // namespace cts
