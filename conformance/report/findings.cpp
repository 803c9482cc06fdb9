#include "base/text.hpp"
#include "report/terminal.hpp"

namespace cts {
namespace {

// Findings that would read alike are told once.
struct Group {
  std::string case_id;
  const Check* first;
  std::vector<std::string> names;
};

bool needs_attention(const Check& check) {
  return check.verdict >= Verdict::known || check.status == Status::inconclusive;
}

// Cases blocked by one call have one cause, and so have cases that never ran.
bool spans_cases(const Check& check) { return check.status == Status::blocked || check.status == Status::incomplete; }

std::vector<Group> grouped(const std::vector<CaseResult>& cases) {
  std::vector<Group> groups;
  std::map<std::tuple<std::string, Status, Verdict, std::string, std::string, std::string>, std::size_t> index;
  for (const CaseResult& result : cases) {
    for (const Check& check : result.checks) {
      if (!needs_attention(check)) continue;
      const std::string scope = spans_cases(check) ? "" : result.run.id;
      const auto [entry, is_new] = index.emplace(
          std::tuple{scope, check.status, check.verdict, check.claim, check.value, check.note}, groups.size());
      if (is_new) groups.push_back({result.run.id, &check, {}});
      auto& names = groups[entry->second].names;
      const bool needs_no_name = spans_cases(check) && !check.pair;
      add_once(names, needs_no_name ? result.run.id : result.run.id + "/" + check.name);
    }
  }
  // The worst come last, next to the summary.
  std::stable_sort(groups.begin(), groups.end(),
                   [](const Group& one, const Group& other) { return one.first->verdict < other.first->verdict; });
  return groups;
}

std::string field(std::string_view label, const std::string& text) {
  return text.empty() ? "" : fmt::format("    {:<8} {}\n", label, text);
}

}  // namespace

std::string repeat_command(const Plan& plan, const std::string& case_id) {
  std::vector<std::string> words{"ipc-cts", "run", case_id, "--seed", std::to_string(plan.seed)};
  for (const auto& [flag, value] : {std::pair{"--sim", plan.sim},
                                    {"--topology", plan.topology},
                                    {"--fault", plan.fault},
                                    {"--expected", plan.expected}}) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  }
  if (plan.disruptive) words.emplace_back("--disruptive");
  return (plan.preload.empty() ? "" : "LD_PRELOAD=" + shell_word(plan.preload) + " ") + shell_line(words);
}

std::string explain(const Check& check, const Claims& claims) {
  std::string promise;
  if (!check.claim.empty()) {
    const Claim claim = claims.find(check.claim);
    promise = fmt::format("{} [{}; {}]", claim.says, claim.id, claim.source());
  }
  const std::string seen = check.detail.empty() ? check.value : fmt::format("{} ({})", check.value, check.detail);
  const std::string where = check.site.empty() ? check.role : fmt::format("{}, at {}", check.role, check.site);
  return field("promise", promise) + field("wanted", check.wanted) + field("seen", seen) + field("note", check.note) +
         field("rank", where);
}

void print_findings(const std::vector<CaseResult>& cases, const Plan& plan, const Claims& claims) {
  constexpr std::size_t most_named = 6;
  for (const Group& group : grouped(cases)) {
    const Check& check = *group.first;
    say(fmt::format("\n{} {} ({})\n", name_of(check.verdict), group.names.front(), name_of(check.status)),
        check.verdict >= Verdict::unjudged ? Colour::red : Colour::yellow);
    std::vector<std::string> others;
    for (std::size_t index = 1; index < std::min(group.names.size(), most_named); ++index) {
      others.push_back(spans_cases(check) ? group.names[index] : group.names[index].substr(group.case_id.size() + 1));
    }
    if (group.names.size() > most_named) others.push_back(fmt::format("and {} more", group.names.size() - most_named));
    say(explain(check, claims) + field("also", joined(others)));
    if (check.verdict != Verdict::known) say(field("repeat", repeat_command(plan, group.case_id)));
  }
}

}  // namespace cts
