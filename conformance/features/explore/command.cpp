#include "features/commands.hpp"
#include "features/explore/exploration.hpp"
#include "reproducer/write_report.hpp"
#include "results/report/concluding.hpp"
#include "results/report/terminal.hpp"
#include "runner/planning.hpp"

namespace cts {
namespace {

struct ExploreOptions {
  Plan asked = default_plan();
  std::string folder;
  WalkBudget budget{.seconds = 60};
};

constexpr const char* walk_case = "explore.walk";

Plan plan_to_explore(const ExploreOptions& options, const CaseInfo& info, const Target& target) {
  Plan probing = options.asked;
  probing.timeout = std::max(probing.timeout, default_timeout);
  Plan plan = make_plan(probing, {info}, target);
  plan.profile = info.profile;
  plan.timeout = options.asked.timeout;
  plan.exploring = options.budget.steps > 0 ? WalkBudget{options.budget.steps} : options.budget;
  return plan;
}

// Whatever stops the walks, the results so far are judged and written.
void take_walks(const CaseInfo& info, const Plan& plan, const Target& target, const ResultsFolder& folder) try {
  const explore::Coverage coverage = [&] {
    const ProgressLine progress;
    return run_walks(info, 1, plan, target, folder, [&](const std::string& text) { progress.show(text); });
  }();
  write_file(folder.path() / "reached.json", reach_document(coverage));
  print_reach(coverage, plan.platform);
} catch (const Error& error) {
  complain(error.what());
}

// The finding stands without it.
void report_finding(const ResultsFolder& folder) try {
  write_report({.folder = folder.path(), .case_id = walk_case, .destination = folder.path()});
} catch (const Error& error) {
  complain(error.what());
}

ExitCode execute(const ExploreOptions& options) {
  const Installation installation;
  const CaseInfo info = matching(installation.cases(), {walk_case}).front();
  const Expectations expectations = installation.expectations();
  const ResultsFolder folder{options.folder};
  folder.require_unused();
  const Target target{installation, target_of(options.asked)};

  const auto keep_alive = target.start_keep_alive();
  const Plan plan = plan_to_explore(options, info, target);
  const Descriptor lock = folder.lock();
  folder.require_unused();
  folder.begin(plan);
  print_heading(plan, expectations, "judged against the documentation and the known deviations");
  take_walks(info, plan, target, folder);
  store_final_readings(plan, target, folder);
  const ExitCode code = close_folder(folder, plan, expectations);
  if (code == ExitCode::red && fs::exists(folder.walk_finding(walk_case, 1))) report_finding(folder);
  return code;
}

}  // namespace

Subcommand add_explore_command(CLI::App& app) {
  CLI::App& parser = *app.add_subcommand("explore", "Run random legal programs, and shrink the first that goes wrong");
  const auto options = std::make_shared<ExploreOptions>();
  options->asked.timeout = default_step_timeout;
  add_text(parser, "--out", options->folder, "DIR", "A new folder for the results")->required();
  add_seed(parser, options->asked, "The seed of the programs (random)");
  add_number(parser, "--steps", options->budget.steps, "N", {1, UINT64_MAX}, "Finish after this many steps");
  add_number(parser, "--seconds", options->budget.seconds, "SECONDS", {0.1, 1e7}, "Finish after this long (60)")
      ->excludes("--steps");
  add_timeout(parser, options->asked, "The deadline of each step (10)");
  add_fault(parser, options->asked);
  add_target(parser, options->asked);
  add_verbose(parser);
  read_variables(parser);
  return {parser, [options] { return execute(*options); }, AnswerIs::in_files};
}

}  // namespace cts
