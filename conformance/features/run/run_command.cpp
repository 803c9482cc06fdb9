#include "features/commands.hpp"
#include "results/judge/requirements.hpp"
#include "results/report/concluding.hpp"
#include "results/report/terminal.hpp"
#include "runner/planning.hpp"

namespace cts {
namespace {

struct RunOptions {
  Plan asked = default_plan();
  std::vector<std::string> globs;
  std::vector<std::string> excluded_globs;
  std::vector<std::string> traces;
  std::vector<std::string> libraries;
  std::string folder;
  bool resume = false;
};

std::vector<CaseInfo> with_replays(std::vector<CaseInfo> cases, const Plan& plan) {
  cases.insert(cases.end(), plan.replays.begin(), plan.replays.end());
  return cases;
}

// Replays are chosen without being named, unless some are.
std::vector<CaseInfo> chosen_cases(const std::vector<CaseInfo>& all, std::vector<std::string> globs, const Plan& plan) {
  const auto names_replays = [](const std::string& glob) { return glob.starts_with(replay_area); };
  if (!globs.empty() && !plan.replays.empty() && std::ranges::none_of(globs, names_replays))
    globs.push_back(fmt::format("{}.*", replay_area));
  return select_cases(all, globs, plan.profile, plan.disruptive);
}

void require_same_options(const CLI::App& parser, const RunOptions& options, const Plan& plan,
                          const Installation& installation, const ResultsFolder& folder) {
  const Plan& asked = options.asked;
  const auto all = with_replays(installation.cases(), asked.replays.empty() ? plan : asked);
  const auto selects_the_same = [&] {
    auto cases = chosen_cases(all, options.globs, plan);
    std::erase_if(cases, [&](const CaseInfo& info) { return contains(plan.excluded, info.id); });
    return std::ranges::equal(cases, plan.cases, {}, &CaseInfo::id);
  };
  const auto excludes_the_same = [&] {
    auto cases = all;
    std::erase_if(cases, [&](const CaseInfo& info) {
      return !contains(plan.cases, info.id) && !contains(plan.excluded, info.id);
    });
    return exclude_cases(cases, all, options.excluded_globs) == plan.excluded;
  };
  const auto expects_the_same = [&] {
    if (plan.expected.empty() || !fs::exists(folder.stored_expected_file())) return asked.expected == plan.expected;
    return read_text(asked.expected, 4 * mebibyte) == read_text(folder.stored_expected_file(), 4 * mebibyte);
  };
  require_unchanged(parser, "GLOB", options.globs.empty() || selects_the_same());
  require_unchanged(parser, "--expected", asked.expected.empty() || expects_the_same());
  require_unchanged(parser, "--exclude", excludes_the_same());
  require_unchanged(parser, "--replay", std::ranges::all_of(plan.replays, [&](const CaseInfo& info) {
                      return find_case(asked.replays, info.id) != nullptr;
                    }));
  require_unchanged(parser, "--require", asked.required == plan.required);
  require_unchanged(parser, "--profile", asked.profile == plan.profile);
  require_unchanged(parser, "--seed", asked.seed == plan.seed);
  require_unchanged(parser, "--repeat", asked.repeat == plan.repeat);
  require_unchanged(parser, "--timeout", asked.timeout == plan.timeout);
  require_unchanged(parser, "--fail-fast", asked.fail_fast == plan.fail_fast);
  require_unchanged(parser, "--disruptive", asked.disruptive == plan.disruptive);
  require_unchanged(parser, "--fault", asked.fault == plan.fault);
  require_same_target(parser, asked, plan);
}

// Whatever stops the run, the results so far are judged and written.
ExitCode carry_out(const Plan& plan, const Expectations& expectations, const Target& target,
                   const ResultsFolder& folder, const RunCase& run_one) {
  print_heading(plan, expectations);
  const bool finished = run_plan(plan, expectations, target, folder, run_one);
  const ExitCode code = close_folder(folder, plan, expectations);
  return !finished && code != ExitCode::red ? ExitCode::unjudged : code;
}

ExitCode resume(const RunOptions& options, const CLI::App& parser, const RunCase& run_one) {
  if (options.folder.empty()) fail("--resume needs --out");
  const ResultsFolder folder{options.folder};
  if (folder.is_bundle()) fail("{} is a bundle; finish it with certify --resume", options.folder);
  const auto libraries = paths_of(folder.read_plan().libraries);
  require_unchanged(parser, "--cases", paths_of(Installation::with_cases(options.libraries).libraries()) == libraries);
  const Installation installation = Installation::with_cases(libraries);
  const auto require_same = [&](const Plan& plan) {
    require_same_options(parser, options, plan, installation, folder);
  };
  return resume_plan(folder, installation, require_same, [&](const Plan& plan, const Target& target) {
    return carry_out(plan, stored_expectations(installation, folder, plan), target, folder, run_one);
  });
}

ExitCode execute(RunOptions options, const CLI::App& parser, const RunCase& run_one, const ReplayMaker& maker) {
  refuse_other_variables(parser);
  options.asked.replays = maker.find(options.traces);
  if (options.resume) return resume(options, parser, run_one);
  const Plan& asked = options.asked;
  const Installation installation = Installation::with_cases(options.libraries);
  // All that can be refused is, before the GPU is touched or a folder is made.
  const auto all = with_replays(installation.cases(), asked);
  // The variable only ever adds cases, as it does under ctest.
  const bool wants_only_replays = options.globs.empty() && !asked.replays.empty() && parser.count("--profile") == 0 &&
                                  environment("IPC_CTS_REPLAY").empty();
  auto cases = wants_only_replays ? asked.replays : chosen_cases(all, options.globs, asked);
  const auto excluded = exclude_cases(cases, all, options.excluded_globs);
  std::erase_if(options.asked.replays, [&](const CaseInfo& info) { return find_case(cases, info.id) == nullptr; });
  std::erase_if(cases, [](const CaseInfo& info) { return is_replay(info.id); });
  [[maybe_unused]] const Requirements understood{asked.required};
  Expectations expectations = installation.expectations(asked.expected);
  if (!options.folder.empty()) ResultsFolder{options.folder}.require_unused(or_resume);
  const Target target{installation, target_of(asked)};

  const auto keep_alive = target.start_keep_alive();
  Plan plan = make_plan(asked, cases, target);
  plan.excluded = excluded;
  plan.names_cases = !options.globs.empty();
  const auto replays = make_replays(plan, maker);
  installation.match_file(expectations, plan);
  const ResultsFolder folder = options.folder.empty() ? ResultsFolder::named_by_time() : ResultsFolder{options.folder};
  const Descriptor lock = folder.lock();
  folder.require_unused();
  begin_folder(folder, plan, expectations);
  store_replays(replays, folder);
  return carry_out(plan, expectations, target, folder, run_one);
}

}  // namespace

Subcommand add_run_command(CLI::App& app, const RunCase& run_one, const ReplayMaker& maker) {
  CLI::App& parser = *app.add_subcommand("run", "Run cases and judge them");
  const auto options = std::make_shared<RunOptions>();
  Plan& asked = options->asked;
  add_globs(parser, options->globs);
  parser.add_option("--exclude", options->excluded_globs, "Leave these cases out; it may be repeated")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  add_text(parser, "--require", asked.required, "LIST", "Red without these: " + requirement_list);
  add_replays(parser, options->traces);
  add_libraries(parser, options->libraries);
  add_profile(parser, asked);
  add_expected(parser, asked.expected);
  add_text(parser, "--out", options->folder, "DIR", "A new folder for the results (under ./ipc-cts-results)");
  parser.add_flag("--resume", options->resume, "Finish the run in --out, with the options that it began with");
  add_number(parser, "--repeat", asked.repeat, "N", {1, 100000}, "Run the selection this many times");
  add_seed(parser, asked, "The seed of the data patterns (random)");
  parser.add_flag("--fail-fast", asked.fail_fast, "Stop at the first case that is not green");
  add_timeout(parser, asked);
  add_disruptive(parser, asked);
  add_fault(parser, asked);
  add_target(parser, asked);
  add_verbose(parser);
  read_variables(parser);
  return {parser, [options, &parser, run_one, maker] { return execute(*options, parser, run_one, maker); },
          AnswerIs::in_files};
}

}  // namespace cts
