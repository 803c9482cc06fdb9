#include "base/text.hpp"
#include "report/terminal.hpp"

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
  return cells;
}

void print_matrix(const std::vector<PairRow>& matrix) {
  if (matrix.empty()) return;
  const auto line = [](const std::string& pair, const auto& cells) {
    return fmt::format("{:<10} {:<8} {:<6} {}\n", pair, cells[0], cells[1],
                       trimmed(fmt::format("{:<13}", fmt::join(cells.begin() + 2, cells.end(), ""))));
  };
  std::vector<std::string> titles{"link", "peers"};
  titles.insert(titles.end(), names_of<Mechanism>().begin(), names_of<Mechanism>().end());
  say("\n" + line("pair", titles), Colour::bold);
  // On a large machine, healthy pairs that read alike share a line.
  constexpr std::size_t most_rows = 21;
  std::map<std::vector<std::string>, std::size_t> alike;
  for (const PairRow& row : matrix) {
    if (matrix.size() > most_rows && !row.fails() && !row.pair.one_gpu()) {
      ++alike[cells_of(row)];
    } else {
      say(line(row.pair.label(), cells_of(row)), row.fails() ? Colour::red : Colour::none);
    }
  }
  for (const auto& [cells, count] : alike) say(line(counted(count, "pair"), cells));
}

void print_diagnosis(const Diagnosis& diagnosis) {
  say("\nEvidence\n", Colour::bold);
  for (const auto& fact : diagnosis.evidence) say("  - " + fact + "\n");
  say("Likely cause\n", Colour::bold);
  say("  " + diagnosis.likely_cause + "\n");
  say("Next steps (the suite changes no setting)\n", Colour::bold);
  for (const auto& step : diagnosis.next_steps) say("  - " + step + "\n");
}

template <Named Enum>
std::string tally(const std::vector<CaseResult>& cases, Enum CaseResult::*field) {
  std::map<Enum, int> counts;
  for (const CaseResult& result : cases) ++counts[result.*field];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [value, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of(value)));
  return joined(parts);
}

void print_uncovered(const Results& results) {
  std::map<std::string, std::vector<std::string>> cases_by_reason;
  for (const CaseResult& result : results.cases) {
    for (const Check& check : result.checks) {
      if (check.status == Status::unsupported && check.need)
        add_once(cases_by_reason[name_of(*check.need)], result.run.id);
    }
  }
  for (const auto& [need, ids] : cases_by_reason) {
    const auto lacks = results.plan.platform.lacks.find(need);
    say(fmt::format("  not covered, in {}: {} ({})\n", counted(ids.size(), "case"), need,
                    lacks == results.plan.platform.lacks.end() ? "some pairs lack it" : lacks->second),
        Colour::dim);
  }
}

void print_summary(const Results& results) {
  const Platform& platform = results.plan.platform;
  const int total =
      std::max({platform.gpus_on_bus.value_or(0), platform.gpus_in_nvml.value_or(0), platform.gpu_count()});
  say(fmt::format("\n{} of {} GPUs tested{}. {}: {}\n", results.gpus_tested, total,
                  platform.gpus_on_bus ? "" : " (the PCI bus is hidden, so there may be more)",
                  counted(results.cases.size(), "case"), tally(results.cases, &CaseResult::status)),
      Colour::bold);
  print_uncovered(results);
  for (const Difference& difference : results.differences) {
    say(fmt::format("  {}: {}\n", difference.is_red ? "regressed" : "unlike the expected file", difference.text),
        difference.is_red ? Colour::red : Colour::none);
  }
  print_banner(results.simulated, results.fault);
  static const std::map<ExitCode, std::pair<const char*, Colour>> headlines{
      {ExitCode::green, {"GREEN", Colour::green}},
      {ExitCode::red, {"RED", Colour::red}},
      {ExitCode::unjudged, {"COULD NOT JUDGE", Colour::red}},
      {ExitCode::skipped, {"ALL UNSUPPORTED", Colour::yellow}}};
  const auto& [headline, colour] = headlines.at(results.code);
  say(fmt::format("{}: {} ({})\n", headline, tally(results.cases, &CaseResult::verdict),
                  results.expected_file.empty() ? "no expected file" : "against " + results.expected_file),
      colour);
}

}  // namespace

void print_heading(const Plan& plan, const Standard& standard) {
  print_banner(plan.platform.simulated, plan.fault);
  say(platform_line(plan.platform) + "\n", Colour::bold);
  if (!plan.preload.empty()) say("Preloaded: " + plan.preload + "\n");
  say(fmt::format("Profile {}, seed {}, {}\n", name_of(plan.profile), plan.seed,
                  standard.file ? "judged against " + standard.file->name
                                : "no expected file matches this machine: judged against the documentation alone"));
}

void print_progress(const CaseResult& result, std::size_t number, std::size_t total) {
  say(fmt::format("[{:>{}}/{}] ", number, std::to_string(total).size(), total), Colour::dim);
  say(fmt::format("{:<13}", name_of(result.status)), colour_of(result));
  std::string remark = result.verdict == Verdict::expected ? "" : name_of(result.verdict);
  if (result.status == Status::unsupported && !result.checks.empty()) remark += ": " + result.checks.front().value;
  say(trimmed(fmt::format("{:<38}{:6.2f} s  {}", result.run.id, result.run.seconds, remark)) + "\n");
}

void print_measurements(const std::vector<CaseResult>& cases) {
  constexpr std::size_t most_shown = 12;
  bool titled = false;
  for (const CaseResult& result : cases) {
    auto costs = result.run.measurements;
    std::erase_if(costs, [](const Measurement& one) { return one.unit == "bytes"; });
    if (costs.empty() || result.run.repeat > 1 || !result.run.simulated.empty()) continue;
    if (!std::exchange(titled, true))
      say("\nCosts: median (10th to 90th percentile). They are never judged.\n", Colour::bold);
    for (std::size_t index = 0; index < std::min(costs.size(), most_shown); ++index) {
      const Measurement& cost = costs[index];
      const std::string spread = cost.high > 0 ? fmt::format(" ({:.4g} to {:.4g})", cost.low, cost.high) : "";
      say(fmt::format("  {:<64} {:.4g} {}{}\n", result.run.id + "/" + cost.name, cost.number, cost.unit, spread));
    }
    if (costs.size() > most_shown) say(fmt::format("  and {} more in results.json\n", costs.size() - most_shown));
  }
}

void print_conclusion(const Results& results, const Claims& claims) {
  print_measurements(results.cases);
  print_findings(results.cases, results.plan, claims);
  print_matrix(results.matrix);
  if (results.diagnosis) print_diagnosis(*results.diagnosis);
  print_summary(results);
}

}  // namespace cts
