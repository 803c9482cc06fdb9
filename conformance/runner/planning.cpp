#include "runner/planning.hpp"

#include <sys/utsname.h>

#include <ctime>
#include <random>

#include "base/text.hpp"
#include "model/schedule.hpp"
#include "results/report/progress.hpp"
#include "runner/hung_pairs.hpp"

namespace cts {
namespace {

// Several of Slurm's nodes may share one host.
std::string node_name() {
  utsname system{};
  uname(&system);
  return environment("SLURMD_NODENAME").empty() ? system.nodename : environment("SLURMD_NODENAME");
}

std::string time_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  return {stamp.data(), std::strftime(stamp.data(), stamp.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

Platform platform_for(const Target& target, double timeout, bool disruptive) {
  Platform platform = target.probe(timeout);
  if (disruptive) permit_disruption(platform);
  return platform;
}

Json identity_of(Platform platform) {
  for (Gpu& gpu : platform.gpus) {
    gpu.free_bytes = 0;
    gpu.counters = {};
    gpu.pcie = {};
    gpu.display = Switch::unknown;
  }
  platform.host.shm = SharedMemory::unknown;
  platform.host.shm_free_bytes.reset();
  return platform;
}

}  // namespace

Plan default_plan() { return {.seed = std::random_device{}(), .timeout = default_timeout}; }

Plan plan_for(Plan asked, const Target& target, Platform platform) {
  asked.version = version();
  asked.program_hash = target.installation().program_hash();
  asked.libraries = target.installation().libraries();
  asked.preload = environment("LD_PRELOAD");
  asked.bypassed = target.bypassed_layers(platform);
  asked.platform = std::move(platform);
  asked.node = node_name();
  asked.began = time_in_utc();
  asked.kernel_log = target.kernel_log_mark();
  return asked;
}

void add_cases(Plan& plan, const std::vector<CaseInfo>& cases) {
  for (const CaseInfo& info : cases) {
    plan.cases.push_back(info.id);
    plan.pairs.merge(schedule(info, plan.platform).pairs());
  }
}

Plan make_plan(const Plan& asked, const std::vector<CaseInfo>& cases, const Target& target) {
  if (!asked.fault.empty()) find_fault(target.installation().faults(), asked.fault);
  Plan plan = plan_for(asked, target, platform_for(target, asked.timeout, asked.disruptive));
  add_cases(plan, cases);
  return plan;
}

void begin_folder(const ResultsFolder& folder, Plan& plan, const Expectations& expectations) {
  if (plan.expected.empty()) return folder.begin(plan);
  if (!can_be_read_again(plan.expected)) plan.expected = folder.stored_expected_file();
  folder.begin(plan, expectations.file->source);
}

void store_final_readings(const Plan& plan, const Target& target, const ResultsFolder& folder) try {
  folder.write_final_readings(target.final_readings(plan));
} catch (const Error& error) {
  complain(fmt::format("going on without the final readings: {}", error.what()));
}

bool run_plan(const Plan& plan, const Expectations& expectations, const Target& target, const ResultsFolder& folder,
              const RunCase& run_one) try {
  const std::size_t total = plan.cases.size() * static_cast<std::size_t>(plan.repeat);
  RunProgress progress{total};
  for (std::size_t index = 0; index < total; ++index) {
    const std::string& id = plan.cases[index % plan.cases.size()];
    const int repeat = static_cast<int>(index / plan.cases.size()) + 1;
    if (folder.has_started(id, repeat)) continue;
    const CaseInfo* info = plan.case_named(id, target.installation().cases());
    if (info == nullptr) fail("the plan names {}, which is no case", id);
    progress.begin(index, id);
    run_one(*info, repeat, plan, target, folder);
    const CaseResult result = judge_case(folder.read_case(id, repeat), expectations, plan.platform);
    excuse_known_hangs(result, folder);
    progress.end(index + 1, result);
    if (plan.fail_fast && result.verdict >= Verdict::unjudged) break;
  }
  store_final_readings(plan, target, folder);
  return true;
} catch (const Error& error) {
  complain(error.what());
  store_final_readings(plan, target, folder);
  return false;
}

ExitCode resume_plan(const ResultsFolder& folder, const Installation& installation,
                     const std::function<void(const Plan&)>& require_same_options,
                     const std::function<ExitCode(const Plan&, const Target&)>& finish) {
  const Plan plan = folder.read_plan();
  if (plan.shares_processes || plan.exploring)
    fail("cannot resume: {} is from `{}`; start again in a new folder", folder.path().string(),
         plan.exploring ? "explore" : "doctor");
  const Descriptor lock = folder.lock();
  if (plan.program_hash != installation.program_hash())
    fail("cannot resume: the program{} has changed since that run began",
         plan.libraries.empty() ? "" : " or a library of cases");
  if (plan.preload != environment("LD_PRELOAD"))
    fail("cannot resume: that run had LD_PRELOAD={}", shell_word(plan.preload));
  require_same_options(plan);
  const Target target{installation, target_of(plan)};
  const auto keep_alive = target.start_keep_alive();
  const Json changes =
      Json::diff(identity_of(plan.platform), identity_of(platform_for(target, plan.timeout, plan.disruptive)));
  if (!changes.empty())
    fail("cannot resume: the platform has changed since that run began, at {}", changes[0]["path"].dump());
  folder.furnish(plan);
  return finish(plan, target);
}

}  // namespace cts
