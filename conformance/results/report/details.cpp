// All that --verbose adds to the screen of a run.
#include "base/text.hpp"
#include "results/report/client_wording.hpp"
#include "results/report/findings.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

Colour colour_of(const CaseResult& result) {
  if (result.verdict >= Verdict::unjudged) return Colour::red;
  if (result.status == Status::unsupported) return Colour::dim;
  return result.status >= Status::inconclusive ? Colour::yellow : Colour::green;
}

std::vector<std::string> cells_of(const PairRow& row) {
  const char* advertised = row.advertised ? "yes" : "no";
  std::vector<std::string> cells{row.link, row.pair.one_gpu() ? "-" : advertised};
  for (const Mechanism mechanism : all_of<Mechanism>()) {
    cells.push_back(row.cells.contains(mechanism) ? name_of(row.cells.at(mechanism).status) : "-");
  }
  cells.push_back(name_of(row.status));
  return cells;
}

void print_matrix(const std::vector<PairRow>& matrix) {
  if (matrix.empty()) return;
  const auto line = [](const std::string& pair, const auto& cells) {
    return fmt::format("{:<10} {:<8} {:<6} {}\n", pair, cells[0], cells[1],
                       trimmed(fmt::format("{:<13}", fmt::join(cells.begin() + 2, cells.end(), ""))));
  };
  std::vector<std::string> titles{"link", "peers"};
  for (const Mechanism mechanism : all_of<Mechanism>()) titles.push_back(name_of(mechanism));
  titles.emplace_back("all checks");
  say("\n" + line("pair", titles), Colour::bold);
  // On a large machine, healthy pairs that read alike share a line.
  constexpr std::size_t most_rows = 21;
  std::map<std::vector<std::string>, std::size_t> alike;
  for (const PairRow& row : matrix) {
    if (matrix.size() > most_rows && row.status <= Status::pass && !row.pair.one_gpu()) {
      ++alike[cells_of(row)];
    } else {
      say(line(row.pair.label(), cells_of(row)), row.status > Status::pass ? Colour::red : Colour::none);
    }
  }
  for (const auto& [cells, count] : alike) say(line(counted(count, "pair"), cells));
}

void print_affected_clients(const std::vector<AffectedClient>& clients) {
  const auto lines = affected_client_lines(clients);
  if (!lines.empty()) say(fmt::format("\n{}\n", about_affected_clients), Colour::bold);
  for (const auto& line : lines) say("  " + line + "\n");
  if (const std::string line = known_deviations_line(clients); !line.empty()) say("\n" + line + "\n", Colour::dim);
}

void print_twins(const std::vector<CaseResult>& cases) {
  const auto totals = twin_totals(cases);
  if (!totals.empty()) say(fmt::format("\n{}\n", about_twins), Colour::bold);
  for (const TwinTotal& total : totals) {
    say(fmt::format("  {:<44} {}\n", total.case_id + "/" + total.check, twin_text(total)),
        total.never_failed_on.empty() ? Colour::none : Colour::yellow);
  }
}

}  // namespace

void print_case_line(const CaseResult& result, std::size_t number, std::size_t total) {
  say(fmt::format("[{:>{}}/{}] ", number, std::to_string(total).size(), total), Colour::dim);
  say(fmt::format("{:<21}", name_of(word_for(result))), colour_of(result));
  const bool is_skipped = result.status == Status::unsupported && !result.checks.empty();
  const std::string remark = is_skipped ? result.checks.front().value : manner_of(result.status);
  say(trimmed(fmt::format("{:<38}{:6.2f} s  {}", result.run.id, result.run.seconds, remark)) + "\n");
}

void print_findings(const std::vector<CaseResult>& cases, const Plan& plan, const Claims& claims) {
  constexpr std::size_t most_named = 5;
  for (const FindingGroup& group : grouped_findings(cases)) {
    say("\n" + finding_title(group) + "\n", group.first->verdict >= Verdict::unjudged ? Colour::red : Colour::yellow);
    say(finding_text(explain(group, plan, claims, most_named)));
  }
}

void print_measurements(const std::vector<CaseResult>& cases) {
  constexpr std::size_t most_shown = 12;
  bool titled = false;
  for (const CaseResult& result : cases) {
    auto costs = result.run.measurements;
    std::erase_if(costs, [](const Measurement& one) { return !one.is_cost(); });
    if (costs.empty() || result.run.repeat > 1 || !result.run.simulated.empty()) continue;
    if (!std::exchange(titled, true))
      say("\nCosts: median (10th to 90th percentile). They are never judged.\n", Colour::bold);
    for (std::size_t index = 0; index < std::min(costs.size(), most_shown); ++index) {
      say(fmt::format("  {:<64} {}\n", result.run.id + "/" + costs[index].name, cost_text(costs[index])));
    }
    if (costs.size() > most_shown) say(fmt::format("  and {} more in results.json\n", costs.size() - most_shown));
  }
  print_twins(cases);
}

void print_diagnosis(const Diagnosis& diagnosis) {
  const auto print_list = [](const char* title, const std::vector<std::string>& items) {
    if (!items.empty()) say(title, Colour::bold);
    for (const auto& item : items) say("  - " + in_plain_words(item) + "\n");
  };
  say("\n");
  print_list("Evidence\n", diagnosis.evidence);
  say(cause_title(diagnosis) + "\n", Colour::bold);
  say("  " + diagnosis.likely_cause + "\n");
  print_list("Also\n", diagnosis.other_causes());
  print_list("Next steps (the suite changes no setting)\n", diagnosis.next_steps);
}

void print_details(const Results& results, const Claims& claims) {
  print_measurements(results.cases);
  print_findings(results.cases, results.plan, claims);
  print_matrix(results.matrix);
  if (results.diagnosis) print_diagnosis(*results.diagnosis);
  print_affected_clients(results.affected_clients);
}

void print_certificate(const Certificate& certificate) {
  constexpr std::size_t most_lines = 30;
  auto statements = statements_of(certificate);
  std::ranges::reverse(statements);  // so that the causes are next to the verdict
  for (const auto& [title, lines] : statements) {
    say("\n" + title + "\n", Colour::bold);
    for (std::size_t line = 0; line < std::min(lines.size(), most_lines); ++line) say("  - " + lines[line] + "\n");
    if (lines.size() > most_lines) say(fmt::format("  and {} more\n", lines.size() - most_lines));
  }
  say(fmt::format("\n{}\n", whose_verdict), Colour::dim);
  if (!certificate.is_granted()) return say("CERTIFICATE DENIED\n", Colour::red);
  say(fmt::format("CERTIFICATE GRANTED: edition {}{}\n", certificate.edition,
                  certificate.requirements.empty() ? "" : ", requiring " + certificate.requirements),
      Colour::green);
}

}  // namespace cts
