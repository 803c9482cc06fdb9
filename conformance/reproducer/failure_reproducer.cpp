#include "reproducer/failure_reproducer.hpp"

#include <cmath>

#include "base/text.hpp"
#include "model/schedule.hpp"
#include "reproducer/script/program.hpp"
#include "results/report/wording.hpp"

namespace cts {
namespace {

std::string architecture_of(const Platform& platform, const Round& round) {
  std::string digits = platform.gpu(round.pairs.empty() ? 0 : round.pairs[0].source).compute_capability;
  std::erase_if(digits, [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return "sm_" + digits;
}

// A case that chooses or renumbers its GPUs may rely on all of them, and on there being no more.
script::NeededGpus needed_gpus(const FailureReport& failure, const Round& round) {
  const Platform& platform = failure.plan.platform;
  const auto renumbers = [](const RoleInfo& role) { return role.visible == Visible::reversed; };
  const bool uses_all = (failure.info.shape == Shape::machine && !is_replay(failure.info.id)) ||
                        std::ranges::any_of(failure.info.roles, renumbers);
  std::set<int> used;
  for (int gpu = 0; gpu < (uses_all ? platform.gpu_count() : round.pairs.empty() ? 1 : 0); ++gpu) used.insert(gpu);
  for (const Pair pair : round.pairs) used.insert({pair.source, pair.destination});
  for (const int gpu : gpus_selected_by(*failure.script)) {
    if (gpu < platform.gpu_count()) used.insert(gpu);
  }
  const auto count = static_cast<std::size_t>(*used.rbegin()) + 1;
  script::NeededGpus needed{{count, std::vector<std::optional<bool>>(count)}, uses_all};
  for (const Pair pair : platform.ordered_pairs()) {
    if (used.contains(pair.source) && used.contains(pair.destination))
      needed.peers[static_cast<std::size_t>(pair.source)][static_cast<std::size_t>(pair.destination)] =
          cell(platform.peers, pair);
  }
  return needed;
}

void add_conditions(const FailureReport& failure, std::vector<std::string>& remarks) {
  const std::string variables = trimmed(variables_of_run(failure.plan));
  if (!variables.empty()) remarks.push_back("To run it as that run was made, on that machine, set: " + variables);
  if (failure.info.disruptive)
    remarks.emplace_back("It is DISRUPTIVE: it faults a GPU on purpose, or uses up a resource.");
}

// For a reader who has never heard of the suite.
std::vector<std::string> script_remarks(const FailureReport& failure, const Check& lead, const Claims& claims) {
  const Platform& platform = failure.plan.platform;
  const CaseRun& run = failure.result.run;
  std::vector<std::string> remarks;
  if (lead.status == Status::fail) {
    remarks.push_back(
        (lead.is_relied_on ? "What clients rely on, though no documentation promises it: " : "What should hold: ") +
        claims.find(lead.claim).says);
  }
  if (!platform.simulated.empty()) {
    remarks.emplace_back("From a SIMULATED machine, so it says nothing about any hardware.");
  } else {
    remarks.push_back("From a run on " + platform_line(platform) + ".");
  }
  if (!run.fault.empty()) remarks.push_back("That run had a FAULT INJECTED: " + run.fault + ".");
  add_conditions(failure, remarks);
  const auto reads_free_memory = [](const script::Step& step) {
    return step.as<script::Check>() != nullptr && step.as<script::Check>()->as_seen->margin != 0;
  };
  if (std::ranges::any_of(failure.script->steps, reads_free_memory))
    remarks.emplace_back("It reads the GPU's free memory, so nothing else may be using the GPU.");
  return remarks;
}

std::vector<std::string> case_remarks(const FailureReport& failure, const Check& lead) {
  std::vector<std::string> remarks{
      fmt::format("The case {} of the conformance suite ipc-cts {} (MIT licence).", failure.info.id, failure.version)};
  for (const auto& line : banners(failure.result.run.simulated, failure.result.run.fault))
    remarks.push_back("The run that it is from: " + line);
  add_conditions(failure, remarks);
  remarks.push_back("On " + platform_line(failure.plan.platform) + ":");
  remarks.push_back(fmt::format("  {} was `{}`: {}{}", lead.name, name_of(lead.status),
                                lead.wanted.empty() ? "" : "wanted " + lead.wanted + ", seen ",
                                in_plain_words(lead.value)));
  if (lead.is_relied_on) remarks.emplace_back("Clients rely on that, though no documentation promises it.");
  return remarks;
}

WholeCase whole_case(const FailureReport& failure, const Check& lead, const Round& round, const Claims& claims) {
  const Plan& plan = failure.plan;
  const CaseInfo& info = failure.info;
  WholeCase whole{.case_id = info.id,
                  .source = fs::path{info.source}.lexically_relative("conformance"),
                  .remarks = case_remarks(failure, lead),
                  .architecture = architecture_of(plan.platform, round),
                  .seed = plan.seed_of(failure.result.run.repeat),
                  .label = round.label,
                  .pairs = round.pairs,
                  .gpus = round.gpus,
                  .has = plan.platform.has,
                  .refusal = lead.status == Status::blocked ? lead.value : "",
                  .patience = static_cast<int>(std::clamp(std::ceil(plan.timeout), 1.0, 86400.0)),
                  .needs_own_shm = info.needs_own_shm(),
                  .is_all_documented = cites_only_documentation(info, claims)};
  if (lead.status == Status::observed && is_finding(lead)) whole.finding = {lead.name, lead.value};
  for (const Check& check : failure.result.checks) {
    if (check.verdict == Verdict::known && is_red(lead.verdict)) whole.disregarded.push_back(check.name);
  }
  const auto processes = processes_of(failure, round);
  for (std::size_t role = 0; role < processes.size(); ++role) {
    if (processes[role].visible_gpus.empty()) continue;
    whole.visible.resize(processes.size());
    whole.visible[role] = fmt::format("{}", fmt::join(processes[role].visible_gpus, ","));
    if (!round.gpus.empty())
      whole.gpus[role] = own_number(info.roles[role].visible, round.gpus[role], plan.platform.gpu_count());
  }
  return whole;
}

}  // namespace

Reproducer reproducer_of(const FailureReport& failure, const Round& round, const Claims& claims,
                         const fs::path& sources) {
  const Check& lead = lead_check(failure.result);
  if (!failure.script) return make_reproducer(sources, whole_case(failure, lead, round, claims));
  auto [text, command] = program_of(*failure.script, sources, script_remarks(failure, lead, claims),
                                    architecture_of(failure.plan.platform, round), needed_gpus(failure, round));
  return {std::move(text), std::move(command)};
}

}  // namespace cts
