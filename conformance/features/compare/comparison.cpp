#include <span>

#include "base/text.hpp"
#include "features/compare/reports.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

constexpr std::size_t most_members_named = 12;
constexpr std::size_t most_slow_pairs = 12;

// Checks of one case that changed alike share a line.
void print_contrasts(const std::vector<Contrast>& contrasts, std::size_t most_lines) {
  std::vector<std::pair<const Contrast*, std::vector<std::string>>> lines;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index;
  for (const Contrast& one : contrasts) {
    const auto [entry, is_new] = index.try_emplace({one.scope, one.usual, one.here}, lines.size());
    if (is_new) lines.emplace_back(&one, std::vector<std::string>{});
    lines[entry->second].second.push_back(is_new ? one.trait() : one.name);
  }
  for (std::size_t line = 0; line < std::min(lines.size(), most_lines); ++line) {
    const auto& [first, traits] = lines[line];
    say(fmt::format("  {}: {}  =>  {}\n", joined_briefly(traits, 3), in_plain_words(outcome_in_words(first->usual)),
                    in_plain_words(outcome_in_words(first->here))));
  }
  if (lines.size() > most_lines) say(fmt::format("  and {} more; --json lists them all\n", lines.size() - most_lines));
}

void print_group(const FleetGroup& group, const Comparison& comparison) {
  const FleetGroup& first = comparison.groups.front();
  const bool is_first = &group == &first;
  const bool is_odd = group.members.size() < first.members.size();
  const char* other = is_odd ? "Odd" : "Different";
  const std::string names = is_first ? joined_briefly(group.members, most_members_named) : joined(group.members);
  say(fmt::format("\n{} ({}): {}\n", is_first ? "Baseline" : other, counted(group.members.size(), "run"), names),
      is_first ? Colour::bold : Colour::red);
  say("  " + group.platform + "\n", Colour::dim);
  if (group.cases_failing > 0) {
    say(fmt::format("  {} failed or could not be judged\n",
                    counted(static_cast<std::size_t>(group.cases_failing), "case")),
        Colour::red);
  }
  for (const auto& [cause, members] : group.likely_causes) {
    say(fmt::format("  {}{}: {}\n", cause_title(comparison.severities.at(cause)),
                    members == group.members ? "" : " on " + joined_briefly(members, 3), cause));
  }
  const bool is_two_runs = comparison.groups.size() == 2 && first.members.size() == 1;
  print_contrasts(group.behaviour, is_two_runs ? 200 : 12);
}

void print_advice(const Comparison& comparison) {
  if (!comparison.variations.empty()) say("\nVersions and settings that differ\n", Colour::bold);
  for (const auto& [trait, members_by_value] : comparison.variations) {
    std::vector<std::string> parts;
    parts.reserve(members_by_value.size());
    for (const auto& [value, members] : members_by_value)
      parts.push_back(fmt::format("{} ({})", value, joined_briefly(members, 3)));
    say(fmt::format("  {}: {}\n", trait, joined_briefly(parts, most_members_named)));
  }
  if (!comparison.unmeasured.empty())
    say("\nNot compared, because it was inconclusive, not allowed or not run\n", Colour::bold);
  for (const auto& [member, cases] : comparison.unmeasured)
    say(fmt::format("  {}: {}\n", member, joined_briefly(cases, 4)));
}

void print_slow_pairs(const Comparison& comparison) {
  if (comparison.slow.empty()) return;
  say(fmt::format("\nUnusually slow pairs, the worst first.{}\n",
                  comparison.slow_fails ? "" : " They decide nothing without --fail-slow."),
      Colour::bold);
  const std::size_t shown = std::min(comparison.slow.size(), most_slow_pairs);
  for (const SlowPair& slow : std::span{comparison.slow}.first(shown))
    say(fmt::format("  {} {}: {}\n", slow.member, slow.pair.label(), slow.text()), Colour::yellow);
  if (comparison.slow.size() > shown)
    say(fmt::format("  and {} more; --json lists them all\n", comparison.slow.size() - shown));
}

std::string word_for_agreement(const Comparison& comparison) {
  if (comparison.code() == ExitCode::red) return "TOO SLOW";
  if (!comparison.is_whole()) return "INCOMPLETE";
  if (comparison.degraded > 0) return "THE SAME IN BEHAVIOUR";
  return comparison.slow.empty() ? "THE SAME" : "THE SAME BUT FOR SPEED";
}

}  // namespace

std::string comparison_line(const Comparison& comparison) {
  std::size_t runs = 0;
  for (const FleetGroup& group : comparison.groups) runs += group.members.size();
  std::vector<std::string> parts;
  if (comparison.groups.size() > 1) {
    parts.push_back(fmt::format("DIFFERENT: {} behave in {} ways", counted(runs, "run"), comparison.groups.size()));
  } else if (runs == 0) {
    parts.emplace_back("INCOMPLETE: there is nothing to compare");
  } else {
    parts.push_back(fmt::format("{}: {} alike in {}{} of {}", word_for_agreement(comparison), counted(runs, "run"),
                                comparison.shares_enough() ? "" : "only ", comparison.shared_cases,
                                counted(comparison.cases, "case")));
    if (comparison.unlearnt_cases > 0) {
      parts.push_back("some run has no answer for " + counted(comparison.unlearnt_cases, "case"));
    } else if (comparison.groups.front().cases_failing > 0) {
      parts.emplace_back("they fail alike");
    }
  }
  if (!comparison.silent.empty()) parts.push_back(fmt::format("{} gave no results", comparison.silent.size()));
  const std::size_t degraded = comparison.degraded;
  if (degraded > 0) parts.push_back(fmt::format("{} {} degraded", degraded, degraded == 1 ? "is" : "are"));
  const std::size_t slow = comparison.slow.size();
  if (slow > 0) parts.push_back(fmt::format("{} {} unusually slow", counted(slow, "pair"), slow == 1 ? "is" : "are"));
  return joined(parts, ", and ");
}

std::vector<std::string> comparison_banners(const Comparison& comparison) {
  std::vector<std::string> lines;
  if (comparison.simulated > 0)
    lines.push_back(fmt::format("SIMULATED: {} of these runs, timings included, say nothing about any hardware",
                                comparison.simulated));
  if (comparison.faulty > 0) lines.push_back("FAULT INJECTED in " + counted(comparison.faulty, "run"));
  return lines;
}

void print_comparison(const Comparison& comparison) {
  for (const FleetGroup& group : comparison.groups) print_group(group, comparison);
  print_advice(comparison);
  print_slow_pairs(comparison);
  say("\n");
  for (const auto& [member, why] : comparison.silent)
    say(fmt::format("No results from {}: {}\n", member, why), Colour::red);
  for (const auto& line : comparison_banners(comparison)) say(line + "\n", Colour::yellow);
  say(comparison_line(comparison) + "\n", comparison.is_caution() ? Colour::yellow : colour_of(comparison.code()));
}

Json comparison_json(const Comparison& comparison) {
  Json json{{"format", 1},
            {"simulated", comparison.simulated > 0},
            {"fault_injected", comparison.faulty > 0},
            {"exit_code", static_cast<int>(comparison.code())},
            {"cases", comparison.cases},
            {"shared_cases", comparison.shared_cases},
            {"unlearnt_cases", comparison.unlearnt_cases},
            {"degraded_runs", comparison.degraded},
            {"groups", Json::array()},
            {"settings", Json::object()},
            {"not_compared", Json::object()},
            {"slow_pairs", Json::array()},
            {"no_results", Json::object()}};
  for (const FleetGroup& group : comparison.groups) {
    Json differences = Json::array();
    for (const Contrast& one : group.behaviour)
      differences.push_back({{"name", one.trait()}, {"baseline", one.usual}, {"here", one.here}});
    Json causes = Json::object();
    for (const auto& [cause, members] : group.likely_causes) causes[cause] = members;
    json["groups"].push_back({{"runs", group.members},
                              {"cases_failing", group.cases_failing},
                              {"likely_cause", group.likely_causes.empty() ? "" : group.likely_causes.front().first},
                              {"likely_causes", std::move(causes)},
                              {"differences", std::move(differences)}});
  }
  for (const auto& [trait, members_by_value] : comparison.variations) {
    for (const auto& [value, members] : members_by_value) json["settings"][trait][value] = members;
  }
  for (const auto& [member, cases] : comparison.unmeasured) json["not_compared"][member] = cases;
  for (const auto& [member, why] : comparison.silent) json["no_results"][member] = why;
  for (const SlowPair& slow : comparison.slow) {
    json["slow_pairs"].push_back({{"run", slow.member},
                                  {"pair", slow.pair},
                                  {"link", slow.link},
                                  {"gb_per_s", slow.speed},
                                  {"median", slow.usual}});
  }
  return json;
}

}  // namespace cts
