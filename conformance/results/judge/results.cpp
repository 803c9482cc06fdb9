#include "results/judge/results.hpp"

#include "base/text.hpp"
#include "results/judge/requirements.hpp"
#include "results/judge/speeds.hpp"

namespace cts {
namespace {

std::vector<std::string> newer_than(const ExpectedFile& file, const std::vector<CaseResult>& cases) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  for (const CaseResult& result : cases) {
    const std::string& id = result.run.id;
    for (const Check& check : result.checks) {
      if (!check.is_newer_than_file) continue;
      const std::string name = file.existed->checks.contains(id) ? id + "/" + without_pair(check.name) : id;
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

ExitCode held_to(const std::vector<Denial>& unmet, ExitCode code) {
  if (unmet.empty() || code == ExitCode::red) return code;
  const auto is_finding = [](const Denial& one) { return one.ground == Ground::finding; };
  return std::ranges::any_of(unmet, is_finding) ? ExitCode::red : ExitCode::unjudged;
}

}  // namespace

CTS_DEFINE_JSON(WalkBudget, steps, seconds)
CTS_DEFINE_JSON(Plan, version, program_hash, profile, seed, timeout, repeat, disruptive, fail_fast, sim, topology,
                fault, expected, preload, cases, platform, node, began, pairs, ctest_run, kernel_log, shares_processes,
                exploring, excluded, required, launcher, bypassed, replays, libraries, names_cases)

std::set<std::string> layers_tested(const Plan& plan, std::vector<std::string> of_ranks) {
  of_ranks.insert(of_ranks.end(), plan.platform.layers.begin(), plan.platform.layers.end());
  std::set<std::string> names;
  for (const auto& path : of_ranks) {
    if (!contains(plan.bypassed, path)) names.insert(layer_name(path));
  }
  return names;
}

CaseResult Abridger::abridged(CaseResult result) {
  const auto is_echo = [&](const Check& check) {
    if (check.verdict > Verdict::uncovered || check.status == Status::inconclusive) return false;
    const std::string gist =
        fmt::format("{} {} {} {} {}", result.run.id, check.pair ? check.pair->label() : "",
                    check.mechanism ? name_of(*check.mechanism) : "", name_of(check.status), check.claim);
    return !seen_.insert(gist).second && result.run.repeat > 1;
  };
  std::erase_if(result.checks, is_echo);
  result.checks.shrink_to_fit();
  if (result.run.repeat > 1) {
    if (result.run.id != bandwidth_case || result.run.repeat > most_speed_trials)
      result.run.measurements = std::vector<Measurement>{};
    result.run.twins = std::vector<WeakenedTwin>{};
    result.run.completed = std::vector<std::string>{};
  }
  if (result.verdict < Verdict::known && result.status < Status::inconclusive) result.run.log = std::string{};
  return result;
}

Results conclude(Plan plan, std::vector<CaseResult> cases, const Expectations& expectations, FinalReadings readings) {
  Results results{.plan = std::move(plan), .cases = std::move(cases), .readings = std::move(readings)};
  const Platform& platform = results.plan.platform;
  results.simulated = platform.simulated;
  results.fault = results.plan.fault;
  results.layers = platform.layers;
  for (const CaseResult& result : results.cases) {
    for (const auto& layer : result.run.layers) add_once(results.layers, layer);
    if (results.simulated.empty()) results.simulated = result.run.simulated;
    if (results.fault.empty()) results.fault = result.run.fault;
  }
  if (expectations.file) {
    results.expected_file = expectations.file->name;
    results.differences = platform_differences(*expectations.file, platform);
    for (Difference& lost :
         lost_layers(*expectations.file, layers_tested(results.plan, results.layers), !results.plan.launcher.empty()))
      results.differences.push_back(std::move(lost));
    results.newer_than_file = newer_than(*expectations.file, results.cases);
  }
  results.near_miss = expectations.near_miss;
  results.matrix = pair_matrix(results.cases, platform, results.plan.pairs);
  results.diagnosis = diagnose(results);
  results.unlearnt = unlearnt_in(results.cases);
  results.affected_clients = affected_clients(results.cases, expectations);
  results.gpus_tested = count_gpus_tested(results.cases);
  results.unmet = Requirements{results.plan.required}.unmet_by(results);
  results.code = held_to(results.unmet, exit_code(results.cases, results.differences));
  return results;
}

}  // namespace cts
