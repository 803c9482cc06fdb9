#include "results/report/answer.hpp"

#include "base/text.hpp"

namespace cts {
namespace {

std::string between_gpus(const std::optional<Diagnosis>& diagnosis) {
  constexpr std::size_t most_links = 3;
  std::set<std::pair<int, int>> links;
  for (const Pair pair : diagnosis ? diagnosis->pairs : std::vector<Pair>{}) {
    if (!pair.one_gpu()) links.insert(std::minmax(pair.source, pair.destination));
  }
  if (links.empty()) return "";
  if (links.size() > most_links) return fmt::format(" on {} links between GPUs", links.size());
  std::vector<std::string> names;
  names.reserve(links.size());
  for (const auto& [one, other] : links) names.push_back(fmt::format("{} and {}", one, other));
  return " between GPUs " + joined(names, ", and ");
}

std::string what_failed(const Results& results, const std::vector<FindingGroup>& red) {
  const FindingGroup& worst = red.front();
  const std::size_t others = red.size() - 1;
  return fmt::format(
      "{} {}{}: {}.{}", worst.cases.size() == 1 ? "The case " + worst.case_id : counted(worst.cases.size(), "case"),
      name_of(word_for(*worst.first)), worst.first->crosses_link() ? between_gpus(results.diagnosis) : "",
      symptom_of(worst),
      others == 0 ? "" : fmt::format(" There {} {}.", others == 1 ? "is" : "are", counted(others, "other finding")));
}

// For a failure that no reading of the machine accounts for.
std::string usual_step(const FindingGroup& worst, const Plan& plan, const std::string& folder) {
  if (plan.exploring) return fmt::format("read the bug report, {}/report.md", folder);
  if (word_for(*worst.first) == ResultWord::failed && worst.first->status != Status::unsupported)
    return fmt::format("write a bug report with `{}`",
                       shell_line({"ipc-cts", "report", folder, worst.case_id, "--out", "bug"}));
  if (plan.expected.empty())
    return fmt::format(
        "if that is right for this machine, keep a file of your own with `ipc-cts record {} > mine.toml`, and name it "
        "with --expected",
        shell_word(folder));
  return fmt::format("if you accept that, run `{}`",
                     shell_line({"ipc-cts", "record", folder, "--update", plan.expected}));
}

// The cases that lacked something, and what they lacked.
struct Skips {
  std::set<std::string> cases;
  std::map<std::string, std::string> why_by_need;

  [[nodiscard]] std::string needs() const {
    constexpr std::size_t most_explained = 2;
    std::vector<std::string> names;
    for (const auto& [need, why] : why_by_need)
      names.push_back(why_by_need.size() > most_explained || why.empty() ? need : fmt::format("{} ({})", need, why));
    return listed(names, "or");
  }
};

}  // namespace

std::string symptom_of(const FindingGroup& group) {
  const Check& check = *group.first;
  std::string seen = in_plain_words(check.value);
  if (check.verdict == Verdict::improved)
    return check.name + " no longer fails, though the expected file says that it does";
  if (check.recorded)
    return fmt::format("{} gives {}, where the expected file has {}", check.name, seen,
                       in_plain_words(*check.recorded));
  if (check.status == Status::unsupported) return "the machine lacks something that the expected file says it has";
  if (std::string call = refusal_in(check); !call.empty()) return call;
  if (check.status == Status::timeout)
    return seen == "stalled" ? "a process stalled" : fmt::format("a process timed out ({})", seen);
  if (check.status == Status::crash) return fmt::format("a process died ({})", seen);
  if (check.status != Status::fail || seen != check.value) return seen;
  if (check.is_wrong_data) return fmt::format("the data is wrong ({})", seen);
  return fmt::format("the check {} wanted {}, and saw {}", check.local_name, check.wanted, seen);
}

std::vector<std::string> answer_lines(const Results& results, const std::string& folder) {
  constexpr std::size_t most_reasons = 4;
  const std::vector<FindingGroup> red = red_findings(results);
  std::vector<std::string> lines;
  if (!red.empty()) lines.push_back(what_failed(results, red));
  for (const Remark& remark : remarks_on(results)) {
    if (remark.rules_out_green) lines.push_back(as_sentence(remark.text));
  }
  for (const Unlearnt& one : part_of(results.unlearnt, 0, most_reasons))
    lines.push_back(as_sentence("no answer " + one.text()));
  if (results.unlearnt.size() > most_reasons)
    lines.push_back(fmt::format("No answer for {}.", counted(results.unlearnt.size() - most_reasons, "more reason")));

  const auto& found = results.diagnosis;
  if (found) lines.push_back(fmt::format("{}: {}.", cause_title(*found), found->likely_cause));
  const bool is_explained = found && found->severity == Severity::failure;
  if (!red.empty() && !is_explained) lines.emplace_back("Nothing in the machine's settings explains it.");
  if (!red.empty() && !(is_explained && !found->next_steps.empty())) {
    lines.push_back(fmt::format("Next step: {}.", usual_step(red.front(), results.plan, folder)));
  } else if (found && !found->next_steps.empty()) {
    lines.push_back(fmt::format("Next step: {}.", found->next_steps.front()));
  }
  return lines;
}

std::vector<std::string> skipped_lines(const Results& results) {
  const Platform& platform = results.plan.platform;
  const auto why_not = [&](const std::string& need) {
    return platform.lacks.contains(need) ? platform.lacks.at(need) : "";
  };
  const std::string one_gpu = why_not(name_of(Need::two_gpus));
  std::set<std::string> for_one_gpu;
  Skips whole;
  Skips in_part;
  for (const CaseResult& result : results.cases) {
    Skips lacks;
    bool needs_more_gpus = false;
    for (const Check& check : result.checks) {
      if (word_for(check) != ResultWord::skipped) continue;
      needs_more_gpus |= check.need && !one_gpu.empty() && why_not(name_of(*check.need)) == one_gpu;
      const std::string need = check.need ? name_of(*check.need) : check.local_name;
      lacks.why_by_need[replaced(replaced(need, "_", " "), "gpu", "GPU")] =
          check.need && !why_not(need).empty() ? why_not(need) : check.value;
    }
    const bool is_whole = word_for(result) == ResultWord::skipped;
    if (is_whole && needs_more_gpus) {
      for_one_gpu.insert(result.run.id);
    } else if (!lacks.why_by_need.empty()) {
      (is_whole ? whole : in_part).cases.insert(result.run.id);
      (is_whole ? whole : in_part).why_by_need.merge(lacks.why_by_need);
    }
  }
  std::vector<std::string> lines;
  if (!for_one_gpu.empty())
    lines.push_back(fmt::format("Skipped {}, because {}.", counted(for_one_gpu.size(), "case"), one_gpu));
  for (const auto& [title, skips] : {std::pair{"Skipped", &whole}, {"Skipped part of", &in_part}}) {
    if (!skips->cases.empty())
      lines.push_back(
          fmt::format("{} {}, for lack of {}.", title, counted(skips->cases.size(), "case"), skips->needs()));
  }
  return lines;
}

}  // namespace cts
