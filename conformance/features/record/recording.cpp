#include "features/record/recording.hpp"

#include <regex.h>

#include "base/text.hpp"
#include "results/judge/expected_text.hpp"

namespace cts {
namespace {

ExpectedLine line_of(const std::string& key, const Outcome& outcome, const std::vector<Deviation>& deviations) {
  if (outcome.status == Status::pass) return {Status::pass};
  const Deviation* deviation = deviation_for(deviations, key, outcome);
  return {.status = outcome.status, .value = outcome.value, .deviation = deviation == nullptr ? "" : deviation->id};
}

// Empty if it is no version.
std::string branch_of(const std::string& version) {
  const std::string branch = version.substr(0, version.find('.'));
  return driver_matches(branch, version) ? branch : "";
}

}  // namespace

std::string recorded_heading(const Platform& platform, const std::vector<CaseRun>& runs) {
  std::string text =
      platform.simulated.empty()
          ? fmt::format("# Recorded with driver {} and runtime {}.", platform.serving_driver(), platform.runtime)
          : "# Recorded on a SIMULATED machine. It describes the simulator, not any hardware.";
  if (platform.has_mixed_driver())
    text += fmt::format(" Only libcuda was of that version: the kernel module was {}.", platform.driver);
  const auto faulty = std::ranges::find_if(runs, [](const CaseRun& run) { return !run.fault.empty(); });
  if (faulty != runs.end()) text += " FAULT INJECTED: " + faulty->fault + ".";
  return replaced(printable(text), "\n", " ");
}

std::string with_heading(const std::string& text, const std::string& heading) {
  // The C library's, because std::regex takes seconds to compile.
  regex_t ours{};
  regcomp(
      &ours,
      R"(# Recorded (with driver \S* and runtime \S*\.|on a SIMULATED machine\. It describes the simulator, not any hardware\.))"
      R"(( Only libcuda was of that version: the kernel module was \S*\.)?( FAULT INJECTED: \w+\.)?)",
      REG_EXTENDED);
  const std::unique_ptr<regex_t, decltype(&regfree)> owner{&ours, regfree};
  regmatch_t old{};
  if (regexec(&ours, text.c_str(), 1, &old, 0) != 0) return text;
  return text.substr(0, old.rm_so) + heading + text.substr(old.rm_eo);
}

ExpectedFile file_describing(const Platform& platform) {
  ExpectedFile file{.simulated = platform.simulated};
  if (platform.simulated.empty()) {
    file.gpu = platform.gpu(0).name;
    file.gpus = platform.gpu_count();
    file.driver = branch_of(platform.serving_driver());
    if (const std::string branch = branch_of(platform.driver); branch != file.driver) file.kernel_module = branch;
  }
  std::ranges::copy_if(platform.has, std::back_inserter(file.has),
                       [](Need need) { return !is_privilege(need) && !depends_on_the_build(need); });
  if (platform.gpu_count() > 1) {
    file.links = platform.probed_links;
    file.peers = platform.peers;
  }
  return file;
}

void note_layers(ExpectedFile& file, const Plan& plan, const std::vector<CaseRun>& runs) {
  file.layers.clear();
  for (const CaseRun& run : runs) file.layers.merge(layers_tested(plan, run.layers));
  file.has_launcher = !plan.launcher.empty();
}

std::map<std::string, ExpectedLine> implied_lines(const std::vector<CaseRun>& runs,
                                                  const std::vector<Deviation>& deviations) {
  if (runs.empty()) fail("cannot record: the results hold no case");
  std::map<std::string, ExpectedLine> lines;
  const auto add = [&](const std::string& key, const ExpectedLine& line) {
    const ExpectedLine& first = lines.emplace(key, line).first->second;
    if (first.agrees_with(line)) return;
    const auto told = [](const ExpectedLine& one) { return one.status == Status::pass ? "a pass" : line_text(one); };
    fail("cannot record: {} is {} in one repeat and {} in another", key, told(first), told(line));
  };
  std::map<std::string, std::string> spoiled;
  for (const CaseRun& run : runs) {
    for (const auto& name : run.completed) add(run.id + "/" + name, {Status::pass});
    for (const Outcome& outcome : run.outcomes) {
      const std::string key = run.id + "/" + outcome.name;
      if (outcome.is_unlearnt()) {
        fail("cannot record: {} is `{}` ({}); run it again", key, name_of(outcome.status), outcome.value);
      }
      if (outcome.status == Status::inconclusive) {
        spoiled.emplace(key, outcome.value);
      } else if (outcome.status != Status::unsupported) {
        add(key, line_of(key, outcome, deviations));
      }
    }
  }
  for (const auto& [key, why] : spoiled) {
    if (!lines.contains(key)) fail("cannot record: {} has no answer ({}); run it again on an idle GPU", key, why);
  }
  return lines;
}

RecordedFile record_expected(const Plan& plan, const std::vector<CaseRun>& runs, Inventory existed,
                             const std::vector<Deviation>& deviations, const std::string& reason) {
  ExpectedFile file = file_describing(plan.platform);
  note_layers(file, plan, runs);
  file.lines = implied_lines(runs, deviations);
  std::erase_if(file.lines, [](const auto& entry) { return entry.second.status == Status::pass; });
  bool lacks_reasons = false;
  for (auto& [key, line] : file.lines) {
    if (line.lacks_reason()) line.reason = reason;
    lacks_reasons |= line.lacks_reason();
  }
  for (const CaseRun& run : runs) existed.add(run);
  file.existed = std::move(existed);
  return {recorded_heading(plan.platform, runs) + "\n" + expected_text(file), lacks_reasons};
}

}  // namespace cts
