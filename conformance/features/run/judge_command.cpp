#include "features/commands.hpp"
#include "results/report/concluding.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

struct JudgeOptions {
  std::vector<std::string> folders;
  std::string expected;
  std::string suppress;
};

ExitCode execute(const JudgeOptions& options, const JudgeIfTraces& judge_traces) {
  if (contains(options.folders, "")) fail("the name of a folder is empty");
  if (const auto code = judge_traces(options.folders, options.suppress)) return *code;
  if (options.folders.size() > 1) fail("only traces can be judged together; name one folder of results");
  if (!options.suppress.empty()) fail("--suppress is for a trace, and {} is none", options.folders.front());
  const ResultsFolder folder{options.folders.front()};
  Plan plan = folder.read_plan();
  const Expectations expectations = stored_expectations(Installation{plan.libraries}, folder, plan, options.expected);
  if (!options.expected.empty()) plan.expected = can_be_read_again(options.expected) ? options.expected : "FILE";
  const Results results = judge_folder(folder, plan, expectations);
  print_heading(plan, expectations);
  for (std::size_t index = 0; is_verbose() && index < results.cases.size(); ++index)
    print_case_line(results.cases[index], index + 1, results.cases.size());
  print_conclusion(results, expectations.claims, folder.path());
  return results.code;
}

}  // namespace

Subcommand add_judge_command(CLI::App& app, const JudgeIfTraces& judge_traces) {
  CLI::App& parser = *app.add_subcommand("judge", "Judge a stored run or a trace again; needs no GPU");
  const auto options = std::make_shared<JudgeOptions>();
  parser.add_option("DIR", options->folders, "The folder that a run wrote, or those of one job's traces")->required();
  add_text(parser, "--suppress", options->suppress, "FILE", "For a trace: accept the findings that this file lists");
  add_expected(parser, options->expected);
  add_verbose(parser);
  read_variables(parser);
  return {parser, [options, judge_traces] { return execute(*options, judge_traces); }};
}

}  // namespace cts
