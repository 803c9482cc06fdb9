// The steps behind the tests that ctest discovers: a set-up, one test a case, and a closing summary.
#include <fcntl.h>

#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/ctest/steps.hpp"
#include "results/report/concluding.hpp"
#include "results/report/terminal.hpp"
#include "runner/hung_pairs.hpp"
#include "runner/planning.hpp"

namespace cts {
namespace {

// ctest changes folder, and a relative name means what it meant in the user's shell.
CtestOptions with_whole_paths(CtestOptions options) {
  for (std::string* file : {&options.asked.expected, &options.asked.topology}) {
    if (!file->empty()) *file = (fs::path{environment("PWD")} / *file).lexically_normal();
  }
  if (is_named_as_toml(options.asked.sim.substr(0, options.asked.sim.find(',')))) {
    options.asked.sim = fs::path{environment("PWD")} / options.asked.sim;
  }
  if (auto& launcher = options.asked.launcher; !launcher.empty() && contains(launcher.front(), '/'))
    launcher.front() = (fs::path{environment("PWD")} / launcher.front()).lexically_normal();
  for (auto* paths : {&options.traces, &options.libraries}) {
    for (std::string& path : *paths) path = (fs::path{environment("PWD")} / path).lexically_normal();
  }
  return options;
}

// It names the expected file that the set-up found, so that each case need not read them all. Empty if none fits.
fs::path match_note(const ResultsFolder& folder) { return folder.file(RunFile::matched); }

Expectations expectations_for_one_case(const Installation& installation, const ResultsFolder& folder,
                                       const Plan& plan) {
  const auto matched = try_read(match_note(folder));
  if (matched && matched->empty()) return installation.expectations({});
  Expectations expectations = stored_expectations(installation, folder, plan, matched.value_or(""));
  expectations.has_baseline = !plan.expected.empty();
  return expectations;
}

ExitCode set_up(const CtestOptions& options, const ReplayMaker& maker) {
  const Installation installation = Installation::with_cases(options.libraries);
  const ResultsFolder folder{options.folder};
  if (options.asked.sim.empty()) start_keep_alive_holder(installation, options.folder, options.asked.ctest_run);
  // ctest --repeat repeats the set-up too.
  if (was_set_up_by(folder, options.asked.ctest_run) && entries_of(folder.path() / "journals").empty())
    return ExitCode::green;
  clear_for_ctest(folder);  // first, so that a failed set-up cannot leave old results to be judged
  Expectations expectations = installation.expectations(options.asked.expected);
  auto cases = select_cases(installation.cases(), {}, Profile::full, false);
  auto replays = maker.find(options.traces);
  const auto selected = tests_selected_by_ctest(test_declarations(installation, replays, options));
  const auto is_left_out = [&](const CaseInfo& info) { return !contains(selected, info.id); };
  std::erase_if(cases, is_left_out);
  // A replay is made here, so it is made too if the selection is not known.
  if (!selected.empty()) std::erase_if(replays, is_left_out);
  Plan plan = make_plan(options.asked, cases, Target{installation, target_of(options.asked)});
  plan.replays = replays;
  const auto made = make_replays(plan, maker);
  if (selected.empty()) plan.cases.clear();
  for (const CaseInfo& info : cases) plan.profile = std::max(plan.profile, info.profile);
  installation.match_file(expectations, plan);
  begin_folder(folder, plan, expectations);
  store_replays(made, folder);
  if (plan.expected.empty()) write_file(match_note(folder), expectations.file ? expectations.file->name : "");
  print_heading(plan, expectations);
  return ExitCode::green;
}

// A step that is run by hand names no run of ctest, and takes the folder as it is.
void require_set_up(const ResultsFolder& folder, const std::string& run) {
  if (!folder.has_plan() || (!run.empty() && !was_set_up_by(folder, run)))
    fail("no case ran, because the set-up failed or was not selected. `ipc-cts judge` judges an earlier run again");
}

// ctest hides a passing test's output, so ctest_scripts/run asks for the summary in a file and prints that afterwards.
void send_output_to(const std::string& file) {
  const Descriptor output{checked(open(file.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC), "write " + file)};
  checked(dup2(output.get(), STDOUT_FILENO), "write " + file);
}

ExitCode summarise(const ResultsFolder& folder) {
  const Plan plan = folder.read_plan();
  const Installation installation{plan.libraries};
  const Expectations expectations = stored_expectations(installation, folder, plan);
  store_final_readings(plan, Target{installation, target_of(plan)}, folder);
  print_heading(plan, expectations);
  const ExitCode code = close_folder(folder, plan, expectations);
  // ctest's own exit code does not tell a red run from one that could not be judged.
  if (const std::string file = environment("IPC_CTS_SUMMARY_CODE"); !file.empty())
    write_file(file, fmt::format("{}\n", static_cast<int>(code)));
  return code;
}

ExitCode run_test(const ResultsFolder& folder, const std::string& id, const RunCase& run_one) {
  const Plan plan = folder.read_plan();
  const Installation installation{plan.libraries};
  const Descriptor lock = folder.lock();
  const fs::path halt_note = folder.file(RunFile::halted);
  if (const auto reason = try_read(halt_note)) fail("not run: {}", *reason);
  const CaseInfo info = matching(is_replay(id) ? plan.replays : installation.cases(), {id}).front();
  const Expectations expectations = expectations_for_one_case(installation, folder, plan);
  int repeat = 1;
  while (folder.has_started(info.id, repeat)) ++repeat;  // ctest --repeat
  try {
    run_one(info, repeat, plan, Target{installation, target_of(plan)}, folder);
  } catch (const Halted& error) {
    write_file(halt_note, error.what());
    complain(error.what());
  }
  const std::vector<CaseResult> results{judge_case(folder.read_case(info.id, repeat), expectations, plan.platform)};
  excuse_known_hangs(results.front(), folder);
  print_banner(plan.platform.simulated, plan.fault);
  print_case_line(results.front(), 1, 1);
  print_observations(results.front(), expectations.claims);
  print_measurements(results);
  print_findings(results, plan, expectations.claims);
  const ExitCode code = exit_code(results, {});
  // Under --stop-on-failure the summary will not run.
  if (results.front().verdict >= Verdict::unjudged && !fs::exists(folder.file(RunFile::results))) {
    const std::string file = environment("IPC_CTS_SUMMARY");
    send_output_to(file.empty() ? "/dev/null" : file);
    summarise(folder);
  }
  // One case that proved nothing, and is excused, is a skip. The summary fails if they all were.
  return code == ExitCode::unjudged && results.front().verdict == Verdict::uncovered ? ExitCode::skipped : code;
}

ExitCode execute(const CtestOptions& options, const RunCase& run_one, const ReplayMaker& maker) {
  const std::string& step = options.words.front();
  if (step == "discover") {
    emit(test_declarations(Installation::with_cases(options.libraries), maker.find(options.traces), options));
    return ExitCode::green;
  }
  if (step == "setup") return set_up(options, maker);
  if (step == "keep") {
    const Installation installation;
    hold_keep_alive(Target{installation, TargetOptions{}}, options.asked.ctest_run, options.words.back());
    return ExitCode::green;
  }
  const ResultsFolder folder{options.folder};
  if (step == "case") {
    require_set_up(folder, options.asked.ctest_run);
    return run_test(folder, options.words.back(), run_one);
  }
  if (step == "summary") {
    stop_keep_alive_holder(options.asked.ctest_run);
    if (const std::string file = environment("IPC_CTS_SUMMARY"); !file.empty()) send_output_to(file);
    require_set_up(folder, options.asked.ctest_run);
    return summarise(folder);
  }
  fail("unknown step {}; expected discover, setup, keep, case or summary", step);
}

}  // namespace

Subcommand add_ctest_command(CLI::App& app, const RunCase& run_one, const ReplayMaker& maker) {
  CLI::App& parser = *app.add_subcommand("ctest", "A step of a ctest run");
  const auto options = std::make_shared<CtestOptions>();
  parser.group("");
  add_text(parser, "--out", options->folder, "DIR", "The results folder")->required();
  parser.add_option("--run", options->asked.ctest_run);
  add_profile(parser, options->asked);
  add_expected(parser, options->asked.expected);
  add_replays(parser, options->traces);
  add_libraries(parser, options->libraries);
  parser.add_flag("--only-own", options->only_own);
  add_fault(parser, options->asked);
  add_target(parser, options->asked);
  add_timeout(parser, options->asked);
  parser.add_option("STEP", options->words)->required();
  read_variables(parser);
  return {parser, [options, run_one, maker] { return execute(with_whole_paths(*options), run_one, maker); },
          AnswerIs::in_files};
}

}  // namespace cts
