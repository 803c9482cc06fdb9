#include "judge/certificate.hpp"

#include <set>

#include "base/text.hpp"

namespace cts {
namespace {

// Checks of one case that came out alike make one line.
void list_checks(const CaseResult& result, const std::function<bool(const Check&)>& selects,
                 std::vector<std::string>& lines) {
  std::map<std::string, std::vector<std::string>> names_by_outcome;
  for (const Check& check : result.checks) {
    if (!selects(check)) continue;
    const std::string outcome = check.note.empty() ? name_of(check.status) + ": " + check.value : check.note;
    names_by_outcome[outcome].push_back(check.name);
  }
  constexpr std::size_t most_named = 4;
  for (const auto& [outcome, names] : names_by_outcome) {
    lines.push_back(fmt::format("{} ({}): {}", result.run.id, joined_briefly(names, most_named), outcome));
  }
}

bool is_inconclusive(const Check& check) { return check.status == Status::inconclusive; }

// A run that learnt little must not pass for one that found nothing wrong.
void require_enough_evidence(const Results& results, const std::vector<CaseInfo>& required, Certificate& certificate) {
  std::size_t ran = 0;
  std::size_t empty_handed = 0;
  for (const CaseResult& result : results.cases) {
    if (result.status == Status::unsupported) continue;
    ++ran;
    const auto gave_up = [](const Check& check) { return is_inconclusive(check) && check.name.ends_with(completion); };
    empty_handed += std::any_of(result.checks.begin(), result.checks.end(), gave_up) ? 1 : 0;
    const CaseInfo* info = find_case(required, result.run.id);
    if (info != nullptr && info->profile == Profile::quick) list_checks(result, is_inconclusive, certificate.denials);
  }
  if (ran == 0) certificate.denials.emplace_back("no case could run");
  if (empty_handed * 10 > ran) {
    certificate.denials.push_back(
        fmt::format("{} of the {} cases that ran gave up, which is more than a tenth", empty_handed, ran));
  }
}

std::vector<std::string> coverage_of(const Results& results) {
  std::set<std::string> claims;
  std::size_t checks = 0;
  std::size_t cases = 0;
  for (const CaseResult& result : results.cases) {
    cases += result.status == Status::unsupported || result.status == Status::incomplete ? 0 : 1;
    for (const Check& check : result.checks) {
      if (check.status != Status::pass && check.status != Status::fail) continue;
      claims.insert(check.claim);
      ++checks;
    }
  }
  const Platform& platform = results.plan.platform;
  const auto pairs = std::count_if(results.matrix.begin(), results.matrix.end(),
                                   [](const PairRow& row) { return !row.pair.one_gpu(); });
  return {fmt::format("{} of {} GPUs tested", results.gpus_tested, platform.gpus_installed()),
          platform.gpu_count() == 1
              ? "no pair of different GPUs, so nothing about peer access"
              : fmt::format("{} of {} ordered pairs of GPUs", pairs, platform.ordered_pairs().size()),
          fmt::format("{} of {} required cases, with {} of {} documented claims", cases, results.cases.size(),
                      counted(checks, "check"), claims.size())};
}

}  // namespace

std::vector<std::string> lacks_of(const Results& results) {
  std::map<std::string, std::set<std::string>> cases_by_need;
  for (const CaseResult& result : results.cases) {
    for (const Check& check : result.checks) {
      if (check.status == Status::unsupported && check.need) cases_by_need[name_of(*check.need)].insert(result.run.id);
    }
  }
  std::vector<std::string> lines;
  const auto& lacks = results.plan.platform.lacks;
  lines.reserve(cases_by_need.size());
  for (const auto& [need, ids] : cases_by_need) {
    lines.push_back(fmt::format("in {}: {} ({})", counted(ids.size(), "case"), need,
                                lacks.contains(need) ? lacks.at(need) : "some pairs lack it"));
  }
  return lines;
}

Certificate assess(const Results& results, const std::vector<CaseInfo>& required, const Requirements& requirements) {
  Certificate certificate{
      .denials = requirements.unmet_by(results), .covered = coverage_of(results), .uncovered = lacks_of(results)};
  auto& denials = certificate.denials;
  if (!results.simulated.empty()) denials.push_back("the run was simulated, on the machine " + results.simulated);
  if (!results.fault.empty()) denials.push_back("the run had a fault injected: " + results.fault);
  for (const CaseResult& result : results.cases) {
    // A case that did not end is told once, by the audit of its journal.
    const auto denies = [](const Check& check) {
      return check.verdict >= Verdict::unjudged && check.status != Status::incomplete;
    };
    list_checks(result, denies, denials);
    list_checks(
        result, [](const Check& check) { return check.verdict == Verdict::known; }, certificate.known);
    list_checks(
        result, [](const Check& check) { return check.verdict == Verdict::noted; }, certificate.details);
    list_checks(result, is_inconclusive, certificate.uncovered);
  }
  require_enough_evidence(results, required, certificate);
  return certificate;
}

}  // namespace cts
