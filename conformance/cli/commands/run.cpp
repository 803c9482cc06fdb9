#include "cli/commands.hpp"
#include "report/terminal.hpp"
#include "runner/case_runner.hpp"

namespace cts {
namespace {

// Runs what has not been started. Whatever stops it, the results so far are judged and written.
ExitCode carry_out(const Plan& plan, const Standard& standard, const Target& target, const ResultsFolder& folder) {
  print_heading(plan, standard);
  const std::size_t total = plan.cases.size() * static_cast<std::size_t>(plan.repeat);
  bool stopped = false;
  try {
    for (std::size_t index = 0; index < total; ++index) {
      const std::string& id = plan.cases[index % plan.cases.size()];
      const int repeat = static_cast<int>(index / plan.cases.size()) + 1;
      if (folder.has_started(id, repeat)) continue;
      const CaseInfo* info = find_case(target.installation().cases(), id);
      if (info == nullptr) fail("the plan names {}, which is no case", id);
      run_case(*info, repeat, plan, target, folder);
      const CaseResult result = judge_case(folder.read_case(id, repeat), standard, plan.platform);
      print_progress(result, index + 1, total);
      if (plan.fail_fast && result.verdict >= Verdict::unjudged) break;
    }
  } catch (const Error& error) {
    complain(error.what());
    stopped = true;
  }
  const ExitCode code = close_folder(folder, plan, standard);
  return stopped && code != ExitCode::red ? ExitCode::unjudged : code;
}

Json identity_of(Platform platform) {
  for (Gpu& gpu : platform.gpus) gpu.free_bytes = 0;
  return platform;
}

ExitCode resume(const Options& options, const Installation& installation) {
  const ResultsFolder folder{options.folder};
  const Plan plan = folder.read_plan();
  const Descriptor lock = folder.lock();
  if (plan.program_hash != installation.program_hash())
    fail("cannot resume: the program has changed since that run began");
  if (!options.target.sim.empty() && options.target.sim != plan.sim)
    fail("cannot resume: that run was on another machine");
  const Target target{installation, {plan.sim, plan.topology}};
  const auto keeper = target.start_keeper();
  const Json changes = Json::diff(identity_of(plan.platform), identity_of(target.probe(plan.timeout)));
  if (!changes.empty())
    fail("cannot resume: the platform has changed since that run began, at {}", changes[0]["path"].dump());
  return carry_out(plan, stored_standard(installation, folder, plan), target, folder);
}

}  // namespace

ExitCode run_command(const Options& options) {
  const Installation installation;
  if (options.resume) return resume(options, installation);
  // All that can be refused is, before the GPU is touched or a folder is made.
  const auto cases = select_cases(installation.cases(), options.globs, options.profile, options.disruptive);
  Standard standard = installation.standard(options.expected);
  if (!options.folder.empty()) ResultsFolder{options.folder}.require_unused();
  const Target target{installation, options.target};

  const auto keeper = target.start_keeper();
  const Plan plan = make_plan(options, cases, target);
  installation.match_file(standard, plan.platform);
  const ResultsFolder folder = options.folder.empty() ? ResultsFolder::named_by_time() : ResultsFolder{options.folder};
  const Descriptor lock = folder.lock();
  folder.require_unused();
  folder.begin(plan);
  return carry_out(plan, standard, target, folder);
}

}  // namespace cts
