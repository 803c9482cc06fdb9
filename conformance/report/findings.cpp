#include "report/findings.hpp"

#include "base/text.hpp"
#include "judge/last_words.hpp"

namespace cts {
namespace {

bool needs_attention(const Check& check) {
  return check.verdict >= Verdict::known || check.status == Status::inconclusive;
}

// Cases blocked by one call have one cause, and so have cases that never ran or that gave up for one reason.
bool spans_cases(const Check& check) {
  return check.status == Status::blocked || check.status == Status::incomplete ||
         (check.status == Status::inconclusive && check.is_completion());
}

}  // namespace

std::vector<FindingGroup> grouped_findings(std::span<const CaseResult> cases) {
  std::vector<FindingGroup> groups;
  std::map<std::tuple<std::string, Status, Verdict, std::string, std::string, std::string>, std::size_t> index;
  for (const CaseResult& result : cases) {
    for (const Check& check : result.checks) {
      if (!needs_attention(check)) continue;
      const std::string scope = spans_cases(check) ? "" : result.run.id;
      const auto [entry, is_new] = index.emplace(
          std::tuple{scope, check.status, check.verdict, check.claim, check.value, check.note}, groups.size());
      if (is_new) groups.push_back({result.run.id, result.run.repeat, &check, {}});
      if (is_new && check.status == Status::crash) groups.back().last_words = last_words(result);
      auto& names = groups[entry->second].names;
      const bool needs_no_name = spans_cases(check) && !check.pair;
      add_once(names, needs_no_name ? result.run.id : result.run.id + "/" + check.name);
    }
  }
  std::stable_sort(groups.begin(), groups.end(), [](const FindingGroup& one, const FindingGroup& other) {
    return one.first->verdict < other.first->verdict;
  });
  return groups;
}

Fields explain(const FindingGroup& group, const Plan& plan, const Claims& claims, std::size_t most_named) {
  const Check& check = *group.first;
  const Claim claim = claims.find(check.claim);
  std::vector<std::string> others;
  for (auto name = group.names.begin() + 1; name != group.names.end(); ++name) {
    others.push_back(spans_cases(check) ? *name : name->substr(group.case_id.size() + 1));
  }
  Fields fields{{claim.is_documented() ? "promise" : "assumed",
                 check.claim.empty() ? "" : fmt::format("{} [{}; {}]", claim.says, claim.id, claim.source())},
                {"wanted", check.wanted},
                {"seen", check.detail.empty() ? check.value : fmt::format("{} ({})", check.value, check.detail)},
                {"note", check.note},
                {"rank", check.site.empty() ? check.role : fmt::format("{}, at {}", check.role, check.site)},
                {"output", group.last_words},
                {"also", joined_briefly(others, most_named)},
                {"repeat", check.verdict == Verdict::known ? "" : repeat_command(plan, group.case_id, group.repeat)}};
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return fields;
}

std::string finding_title(const FindingGroup& group) {
  return fmt::format("{} {} ({})", name_of(group.first->verdict), group.names.front(), name_of(group.first->status));
}

std::string finding_text(const FindingGroup& group, const Plan& plan, const Claims& claims, std::size_t most_named) {
  std::string text;
  for (const auto& [label, value] : explain(group, plan, claims, most_named))
    text += fmt::format("    {:<8} {}\n", label, replaced(value, "\n", "\n             "));
  return text;
}

}  // namespace cts
