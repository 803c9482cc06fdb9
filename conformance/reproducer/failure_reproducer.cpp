#include "reproducer/failure_reproducer.hpp"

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
  const std::string variables = trimmed(variables_of_run(failure.plan));
  if (!variables.empty()) remarks.push_back("To run it as that run was made, on that machine, set: " + variables);
  if (failure.info.disruptive)
    remarks.emplace_back("It is DISRUPTIVE: it faults a GPU on purpose, or uses up a resource.");
  const auto reads_free_memory = [](const script::Step& step) {
    return step.as<script::Check>() != nullptr && step.as<script::Check>()->as_seen->margin != 0;
  };
  if (std::ranges::any_of(failure.script->steps, reads_free_memory))
    remarks.emplace_back("It reads the GPU's free memory, so nothing else may be using the GPU.");
  return remarks;
}

}  // namespace

script::Program reproducer_of(const FailureReport& failure, const Round& round, const Claims& claims,
                              const fs::path& sources) {
  return program_of(*failure.script, sources, script_remarks(failure, lead_check(failure.result), claims),
                    architecture_of(failure.plan.platform, round), needed_gpus(failure, round));
}

}  // namespace cts
