#include "results/report/wording.hpp"

#include "base/text.hpp"

namespace cts {
namespace {

constexpr const char* bypassed_title = "Bypassed by the simulator, and not tested";

std::string host_kind(const Host& host) {
  std::vector<std::string> kinds;
  if (host.virtual_machine == Switch::on) kinds.emplace_back("virtual machine");
  if (host.virtual_machine == Switch::off) kinds.emplace_back("bare metal");
  if (host.wsl) kinds.emplace_back("WSL");
  if (host.gvisor) kinds.emplace_back("gVisor");
  if (host.container) kinds.emplace_back("container");
  return kinds.empty() ? "host of unknown kind" : joined(kinds);
}

}  // namespace

std::string in_plain_words(const std::string& text) {
  return replaced(text, "untouched poison", "the data never arrived");
}

std::vector<std::string> banners(const std::string& simulated, const std::string& fault) {
  std::vector<std::string> lines;
  if (!simulated.empty()) {
    lines.push_back(
        fmt::format("SIMULATED machine {}: this tests the suite, and says nothing about any hardware", simulated));
  }
  if (!fault.empty()) {
    lines.push_back(
        fmt::format("FAULT INJECTED: {}: this tests the suite, and says nothing about the platform", fault));
  }
  return lines;
}

std::string platform_line(const Platform& platform) {
  std::map<std::string, int> models;
  for (const Gpu& gpu : platform.gpus) ++models[gpu.name];
  std::vector<std::string> parts;
  parts.reserve(models.size());
  for (const auto& [name, count] : models) parts.push_back(fmt::format("{} x {}", count, name));
  std::vector<std::string> links;
  for (const Pair pair : platform.ordered_pairs()) add_once(links, cell(platform.links, pair));
  return fmt::format("{}{}, driver {} (CUDA {}){}, runtime {}, {}", joined(parts, " + "),
                     links.empty() ? "" : " (" + joined(links) + ")",
                     platform.serving_driver().empty() ? "unknown" : platform.serving_driver(), platform.driver_cuda,
                     platform.has_mixed_driver() ? " on kernel module " + platform.driver : "", platform.runtime,
                     host_kind(platform.host));
}

Fields layer_fields(const Plan& plan) {
  auto others = plan.platform.layers;
  for (const fs::path preloaded : libraries_in(plan.preload))
    std::erase_if(others, [&](const fs::path& layer) { return layer.filename() == preloaded.filename(); });
  Fields fields{{"Launcher", shell_line(plan.launcher)},
                {"Preloaded", plan.preload},
                {plan.preload.empty() ? "Layers" : "Other layers", joined(others)},
                {bypassed_title, joined(plan.bypassed)},
                {"libcuda", plan.platform.has_mixed_driver() ? plan.platform.libcuda : ""}};
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return fields;
}

std::string gpus_tested_text(const Results& results) {
  const Platform& platform = results.plan.platform;
  return fmt::format("{} of {} GPUs tested{}", results.gpus_tested, platform.gpus_installed(),
                     platform.gpus_on_bus ? "" : " (the PCI bus is hidden, so there may be more)");
}

std::string coverage_line(const Results& results) {
  const auto is_tested = [](const PairRow& row) {
    return !row.pair.one_gpu() && contains(std::array{ResultWord::passed, ResultWord::failed}, word_for(row.status));
  };
  const auto pairs = static_cast<std::size_t>(std::ranges::count_if(results.matrix, is_tested));
  std::vector<std::string> areas;
  for (const CaseResult& result : results.cases) {
    if (word_for(result) != ResultWord::skipped && word_for(result) != ResultWord::no_answer)
      add_once(areas, result.run.id.substr(0, result.run.id.find('.')));
  }
  return fmt::format("{}{}.{}", gpus_tested_text(results), pairs == 0 ? "" : ", in " + counted(pairs, "pair"),
                     areas.empty() ? "" : fmt::format(" Areas: {}.", joined(areas)));
}

std::string headline(ExitCode code) {
  switch (code) {
    case ExitCode::green: return "GREEN";
    case ExitCode::red: return "RED";
    case ExitCode::skipped: return "ALL UNSUPPORTED";
    case ExitCode::unjudged: break;
  }
  return "COULD NOT JUDGE";
}

std::string excluded_line(const Plan& plan, std::size_t most_named) {
  return "Excluded, and not tested: " + joined_briefly(plan.excluded, most_named);
}

std::string platform_trouble(const Results& results) {
  const auto& differences = results.differences;
  const bool has_lost = std::ranges::any_of(differences, std::mem_fn(&Difference::is_red));
  std::vector<std::string> troubles;
  if (has_lost) troubles.emplace_back("the machine has less than the expected file describes");
  if (!results.unmet.empty()) troubles.push_back("the run does not meet --require " + results.plan.required);
  return joined(troubles);
}

std::string verdict_caveats(const Plan& plan) {
  constexpr std::size_t most_named = 5;
  std::string text;
  if (!plan.excluded.empty()) text += ". " + excluded_line(plan, most_named);
  if (!plan.bypassed.empty()) text += fmt::format(". {}: {}", bypassed_title, joined(plan.bypassed));
  const auto absent = absent_sharing(plan.platform);
  return absent.empty() ? text : text + ". This machine has no " + joined(absent, ", no ");
}

std::string verdict_text(const Results& results) {
  const bool is_well = results.code == ExitCode::green || results.code == ExitCode::skipped;
  std::vector<std::string> parts{is_well ? count_in_words(results.cases, ResultWord::passed, ResultWord::skipped)
                                         : count_in_words(results.cases, ResultWord::no_answer, ResultWord::failed),
                                 platform_trouble(results)};
  std::erase(parts, "");
  return (parts.empty() ? "no case tested anything" : joined(parts, ", and ")) + verdict_caveats(results.plan) + ".";
}

std::string other_cases_line(const Results& results) {
  if (results.code == ExitCode::green || results.code == ExitCode::skipped) return "";
  const std::string others = count_in_words(results.cases, ResultWord::passed, ResultWord::skipped);
  return others.empty() ? "" : others + ".";
}

std::vector<Remark> remarks_on(const Results& results) {
  std::vector<Remark> remarks;
  for (const Difference& one : results.differences)
    remarks.push_back(
        {(one.is_red ? "less than the expected file describes: " : "unlike the expected file: ") + one.text,
         one.is_red});
  for (const Denial& one : results.unmet) remarks.push_back({one.text, true});
  for (const auto& layer : results.layers) {
    if (!contains(results.plan.platform.layers, layer)) remarks.push_back({"some ranks also had the layer " + layer});
  }
  if (const auto& miss = results.near_miss) {
    constexpr std::size_t most_named = 6;
    remarks.push_back({fmt::format("{} nearly matches, but {}. To judge by it, name it with --expected", miss->file,
                                   joined_briefly(miss->differences, most_named, "; "))});
  }
  if (!results.newer_than_file.empty()) {
    constexpr std::size_t most_named = 40;
    remarks.push_back({"newer than the expected file, and judged as with no file: " +
                       joined_briefly(results.newer_than_file, most_named)});
  }
  return remarks;
}

std::string repeat_command(const Plan& plan, const std::string& case_id, int repeat) {
  std::vector<std::string> words{"ipc-cts", "run", case_id, "--seed", std::to_string(plan.seed_of(repeat))};
  if (const CaseInfo* replay = find_case(plan.replays, case_id)) words = {"ipc-cts", "run", "--replay", replay->source};
  if (const auto& budget = plan.exploring) {
    words = {"ipc-cts",
             "explore",
             "--out",
             "explored",
             "--seed",
             std::to_string(plan.seed),
             budget->steps > 0 ? "--steps" : "--seconds",
             budget->steps > 0 ? std::to_string(budget->steps) : fmt::format("{}", budget->seconds)};
  }
  for (const auto& [flag, value] : {std::pair{"--sim", plan.sim},
                                    {"--topology", plan.topology},
                                    {"--fault", plan.fault},
                                    {"--launcher", shell_line(plan.launcher)},
                                    {"--expected", plan.expected}}) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  }
  // The expected file may name the cases of any of them.
  for (const CaseLibrary& library : plan.libraries) words.insert(words.end(), {"--cases", library.path});
  if (plan.timeout != (plan.exploring ? default_step_timeout : default_timeout))
    words.insert(words.end(), {"--timeout", fmt::format("{}", plan.timeout)});
  if (plan.disruptive) words.emplace_back("--disruptive");
  return (plan.preload.empty() ? "" : "LD_PRELOAD=" + shell_word(plan.preload) + " ") + shell_line(words);
}

std::string speed_text(double speed) { return fmt::format("{:.{}f}", speed, speed < 100 ? 1 : 0); }

std::string about_speeds(bool is_simulated) {
  return std::string{"Bandwidth is the median of a pair's copies, with peer access on where the pair has it."} +
         (is_simulated ? " SIMULATED: these are the host's speeds, and no GPU's." : "");
}

std::string cost_text(const Measurement& cost) {
  const std::string spread = cost.high > 0 ? fmt::format(" ({:.4g} to {:.4g})", cost.low, cost.high) : "";
  return fmt::format("{:.4g} {}{}", cost.number, cost.unit, spread);
}

std::string twin_text(std::uint64_t failures, std::uint64_t messages) {
  if (failures == 0) return fmt::format("never failed in {}, so a pass shows little", counted(messages, "message"));
  return fmt::format("failed in {} of {}", failures, counted(messages, "message"));
}

std::string twin_text(const TwinTotal& total) {
  std::string text = twin_text(total.failures, total.messages);
  if (total.failures == 0 || total.never_failed_on.empty()) return text;
  constexpr std::size_t most_named = 3;
  return fmt::format("{}, but never on {} of {} pairs ({}), where a pass shows little", text,
                     total.never_failed_on.size(), total.scopes, joined_briefly(total.never_failed_on, most_named));
}

std::string cause_title(Severity severity) {
  return severity == Severity::failure ? "Likely cause" : severity == Severity::degraded ? "Degraded" : "Caution";
}

std::vector<std::pair<std::string, std::vector<std::string>>> statements_of(const Certificate& certificate) {
  std::vector<std::pair<std::string, std::vector<std::string>>> statements{
      {"Denied because", certificate.denials},
      {"Run under", certificate.ran_under},
      {"Tested", certificate.covered},
      {"Skipped", certificate.uncovered},
      {"Known deviations from the documentation", certificate.known},
      {"Details that contradict the documentation", certificate.details},
      {"Not as clients assume, though no documentation promises it", certificate.relied_on}};
  for (auto& [title, lines] : statements) std::ranges::transform(lines, lines.begin(), in_plain_words);
  std::erase_if(statements, [](const auto& statement) { return statement.second.empty(); });
  return statements;
}

}  // namespace cts
