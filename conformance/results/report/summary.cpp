// The screen of a run: the answer first, and only as much more as someone needs to act on it.
#include "base/text.hpp"
#include "results/report/answer.hpp"
#include "results/report/observations.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

void print_lines(const std::vector<std::string>& lines, Colour colour = Colour::none) {
  for (const auto& line : lines) say(line + "\n", colour);
}

void print_answer(const Results& results, const std::string& folder) {
  const auto lines = answer_lines(results, folder);
  if (!lines.empty()) say("\n");
  print_lines(lines, results.code == ExitCode::green ? Colour::yellow : Colour::bold);
}

void print_failures(const Results& results, const Claims& claims) {
  constexpr std::size_t most_in_full = 2;
  constexpr std::size_t most_in_a_line = 6;
  constexpr std::size_t most_named = 4;
  const auto groups = red_findings(results);
  for (const FindingGroup& group : part_of(groups, 0, most_in_full)) {
    say("\n" + finding_title(group) + "\n", Colour::red);
    say(finding_text(explain(group, results.plan, claims, most_named)));
  }
  if (groups.size() > most_in_full) say("\n");
  for (const FindingGroup& group : part_of(groups, most_in_full, most_in_a_line)) {
    say(fmt::format("{} {}", name_of(word_for(*group.first)), joined_briefly(group.cases, 1)), Colour::red);
    say(": " + symptom_of(group) + "\n");
  }
  if (groups.size() > most_in_full + most_in_a_line)
    say(fmt::format("and {}\n", counted(groups.size() - most_in_full - most_in_a_line, "more finding")));
}

std::string mark_of(const PairRow& row, Mechanism mechanism) {
  if (!row.cells.contains(mechanism) || row.cells.at(mechanism).status == Status::unsupported) return "-";
  if (row.fails(mechanism)) return row.cells.at(mechanism).status == Status::timeout ? "HANG" : "FAIL";
  return row.passes(mechanism) ? "ok" : "?";
}

// Pairs that read alike share a row. With no failure, or one row, there is nothing to compare.
void print_pairs_that_differ(const std::vector<PairRow>& matrix) {
  constexpr std::size_t most_rows = 6;
  constexpr std::size_t most_named = 2;
  struct Alike {
    std::vector<std::string> pairs;
    std::vector<std::string> links;
  };
  std::string titles;
  std::vector<Mechanism> columns;
  for (const Mechanism mechanism : all_of<Mechanism>()) {
    const auto has_it = [&](const PairRow& row) { return !row.pair.one_gpu() && mark_of(row, mechanism) != "-"; };
    if (std::ranges::none_of(matrix, has_it)) continue;
    columns.push_back(mechanism);
    titles += fmt::format("{:<14}", replaced(name_of(mechanism), "_", " "));
  }
  std::map<std::pair<bool, std::string>, Alike> rows;  // those that fail first
  for (const PairRow& row : matrix) {
    if (row.pair.one_gpu()) continue;
    std::string marks;
    for (const Mechanism mechanism : columns) marks += fmt::format("{:<14}", mark_of(row, mechanism));
    Alike& alike = rows[{!row.fails(), marks}];
    alike.pairs.push_back(row.pair.label());
    add_once(alike.links, row.link);
  }
  if (rows.size() < 2 || rows.begin()->first.first) return;
  say(fmt::format("\n{:<22}{:<16}{}\n", "From GPU to GPU", "link", trimmed(titles)), Colour::bold);
  for (std::size_t shown = 0; const auto& [key, alike] : rows) {
    if (++shown > most_rows) break;
    const bool is_counted = key.first && alike.pairs.size() > most_named;
    say(fmt::format("{:<21} {:<15} {}\n",
                    is_counted ? counted(alike.pairs.size(), "other pair") : joined_briefly(alike.pairs, most_named),
                    joined(alike.links), trimmed(key.second)),
        key.first ? Colour::none : Colour::red);
  }
  if (rows.size() > most_rows) say(fmt::format("and {}\n", counted(rows.size() - most_rows, "more row")));
}

void print_clients_at_risk(const std::vector<AffectedClient>& clients) {
  std::vector<std::string> titles;
  for (const AffectedClient& client : clients) {
    if (!std::ranges::all_of(client.features, &AffectedFeature::by_known_deviations_alone))
      titles.push_back(client.title);
  }
  if (!titles.empty())
    say(fmt::format("\nWhat did not pass is used by {}. `ipc-cts doctor` says what to set.\n", listed(titles)));
}

// A line for each reason, since several checks may fail for one.
void print_excused(const Results& results, ResultWord word, const char* title) {
  constexpr std::size_t most_lines = 12;
  std::vector<std::string> reasons;
  std::vector<std::string> lines;
  for (const FindingGroup& group : grouped_findings(results.cases, Grouping::by_check)) {
    if (word_for(*group.first) != word) continue;
    const std::string reason = group.first->note.empty() ? symptom_of(group) : group.first->note;
    if (contains(reasons, reason)) continue;
    reasons.push_back(reason);
    lines.push_back(fmt::format("{}: {}", group.case_id, replaced(reason, "\n", " ")));
  }
  if (!lines.empty()) say(fmt::format("{}\n  {}\n", title, joined_briefly(lines, most_lines, "\n  ")));
}

void print_coverage(const Results& results) {
  say("\n" + coverage_line(results) + "\n");
  if (is_verbose()) {
    for (const auto& lack : lacks_in(results.cases, results.plan.platform))
      say("  skipped " + lack + "\n", Colour::dim);
  } else {
    print_lines(skipped_lines(results));
  }
  for (const Remark& remark : remarks_on(results)) {
    if (!remark.rules_out_green) say(as_sentence(remark.text) + "\n");
  }
  if (results.code != ExitCode::green) return;
  print_excused(results, ResultWord::failed_as_expected, "Failed as expected:");
  print_excused(results, ResultWord::differed_in_detail,
                "Differed in a detail, which is red only against an expected file:");
}

}  // namespace

void print_heading(const Plan& plan, const Expectations& expectations, std::string_view without_file) {
  print_banner(plan.platform.simulated, plan.fault);
  say(platform_line(plan.platform) + "\n", Colour::bold);
  for (const auto& [label, value] : layer_fields(plan)) say(fmt::format("{}: {}\n", label, value));
  say(fmt::format("{} {}, {}\n", plan.exploring ? "Seed" : "Profile " + name_of(plan.profile) + ", seed", plan.seed,
                  expectations.file ? "judged against " + expectations.file->name : std::string{without_file}));
  for (const CaseLibrary& library : plan.libraries)
    say(fmt::format("{} of your own in {}\n", counted(library.cases.size(), "case"), library.path));
  for (const CaseInfo& replay : plan.replays) say(fmt::format("{}: {}\n", replay.id, replay.summary));
}

void print_observations(const CaseResult& result, const Claims& claims) {
  if (result.run.repeat > 1 || result.status == Status::unsupported) return;
  const auto lines = observation_lines(result, claims);
  if (!lines.empty()) say(fmt::format("\n{}\n", result.run.id), Colour::bold);
  for (const auto& line : lines) say("  " + line + "\n");
}

void print_conclusion(const Results& results, const Claims& claims, const std::string& folder,
                      const Certificate* certificate) {
  constexpr std::size_t most_described = 12;
  if (is_verbose()) print_details(results, claims);
  print_answer(results, folder);
  if (!is_verbose() && results.code != ExitCode::green) {
    print_failures(results, claims);
    print_pairs_that_differ(results.matrix);
  }
  if (!is_verbose()) print_clients_at_risk(results.affected_clients);
  if (results.plan.names_cases && results.plan.cases.size() <= most_described) {
    for (const CaseResult& result : results.cases) print_observations(result, claims);
  }
  if (certificate != nullptr) {
    say("\n" + coverage_line(results) + "\n", Colour::bold);
    print_banner(results.simulated, results.fault);
    return print_certificate(*certificate);
  }
  print_coverage(results);
  if (const std::string others = other_cases_line(results); !others.empty()) say(others + "\n");
  print_banner(results.simulated, results.fault);
  say(fmt::format("{}: {}\n", headline(results.code), verdict_text(results)), colour_of(results.code));
}

}  // namespace cts
