#include "results/report/findings.hpp"

#include "base/text.hpp"
#include "results/judge/verdicts.hpp"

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

// The same error of the same call is one cause, however many promises it breaks.
bool is_by_call(const Check& check) { return is_red(check.verdict) && !check.call.function.empty(); }

// A layer may return a code that has no name.
std::string error_of(const CallResult& result) {
  const bool has_name = !result.name.empty() && !contains(result.name, ' ');
  return has_name || !result.number ? result.name : fmt::format("the error {}", *result.number);
}

using GroupKey = std::tuple<std::string, Status, Verdict, std::string, std::string, std::string>;

GroupKey key_of(const std::string& case_id, const Check& check, Grouping grouping) {
  if (grouping == Grouping::by_call && is_by_call(check))
    return {"", Status::blocked, Verdict::regressed, "", check.call.function, error_of(check.call.result)};
  return {spans_cases(check) ? "" : case_id, check.status, check.verdict, check.claim, check.value, check.note};
}

// A failed check tells most, since it names the promise.
bool tells_more(const Check& one, const Check& other) {
  const auto weight = [](const Check& check) { return std::pair{check.status == Status::fail, check.verdict}; };
  return weight(one) > weight(other);
}

std::string call_line(const FindingGroup& group) {
  const Check& check = *group.first;
  if (!is_by_call(check) || (check.status == Status::blocked && group.cases.size() == 1)) return "";
  return refusal_in(check) + (group.cases.size() == 1 ? "" : fmt::format(", in {} cases", group.cases.size()));
}

std::vector<FindingGroup> grouped_by(std::span<const CaseResult> cases, const auto& key_for) {
  std::vector<FindingGroup> groups;
  std::map<GroupKey, std::size_t> index;
  std::set<std::pair<std::size_t, std::string>> named;  // in each group
  for (const CaseResult& result : cases) {
    const std::string& id = result.run.id;
    for (const Check& check : result.checks) {
      if (!needs_attention(check)) continue;
      const auto [entry, is_new] = index.emplace(key_for(id, check), groups.size());
      if (is_new) groups.push_back({id, result.run.repeat, &check});
      FindingGroup& group = groups[entry->second];
      if (is_new && check.status == Status::crash) group.last_output = last_output(result);
      const std::string name = spans_cases(check) && !check.pair ? id : id + "/" + check.name;
      if (named.emplace(entry->second, name).second) group.names.push_back(name);
      add_once(group.cases, id);
      if (!tells_more(check, *group.first)) continue;
      std::tie(group.case_id, group.repeat, group.first) = std::tuple{id, result.run.repeat, &check};
      const auto place = std::ranges::find(group.names, name);
      std::rotate(group.names.begin(), place, place + 1);
    }
  }
  std::ranges::stable_sort(groups, [](const FindingGroup& one, const FindingGroup& other) {
    return one.first->verdict < other.first->verdict;
  });
  return groups;
}

}  // namespace

std::vector<FindingGroup> grouped_findings(std::span<const CaseResult> cases, Grouping grouping) {
  return grouped_by(cases, [&](const std::string& id, const Check& check) { return key_of(id, check, grouping); });
}

std::vector<FindingGroup> red_findings(const Results& results) {
  const auto bad_pairs = results.diagnosis ? results.diagnosis->pairs : std::vector<Pair>{};
  auto groups = grouped_by(results.cases, [&](const std::string& id, const Check& check) -> GroupKey {
    if (check.verdict != Verdict::regressed || is_by_call(check)) return key_of(id, check, Grouping::by_call);
    if (check.crosses_link() && contains(bad_pairs, *check.pair))
      return {"", Status::fail, check.verdict, "", "", "link"};
    if (check.is_wrong_data || check.status == Status::timeout || check.status == Status::crash)
      return {"", check.status, check.verdict, "", check.value, "symptom"};
    return key_of(id, check, Grouping::by_call);
  });
  std::erase_if(groups, [](const FindingGroup& group) { return !is_red(group.first->verdict); });
  const auto weight = [](const FindingGroup& group) { return std::pair{group.first->verdict, group.cases.size()}; };
  std::ranges::stable_sort(groups, std::greater{}, weight);
  return groups;
}

std::string refusal_in(const Check& check) {
  return is_by_call(check) ? fmt::format("{} returned {}", check.call.function, error_of(check.call.result)) : "";
}

Fields explain(const FindingGroup& group, const Plan& plan, const Claims& claims, std::size_t most_named) {
  const Check& check = *group.first;
  const Claim claim = claims.find(check.claim);
  const std::string own = group.case_id + "/";
  std::vector<std::string> others;
  for (auto name = group.names.begin() + 1; name != group.names.end(); ++name) {
    const bool is_short = !spans_cases(check) && group.cases.size() == 1 && name->starts_with(own);
    others.push_back(is_short ? name->substr(own.size()) : *name);
  }
  Fields fields{{"call", call_line(group)},
                {claim.is_documented() ? "promise" : "assumed",
                 check.claim.empty() ? "" : fmt::format("{} [{}; {}]", claim.says, claim.id, claim.source())},
                {"wanted", check.wanted},
                {"seen", in_plain_words(check.value) + (check.detail.empty() ? "" : " (" + check.detail + ")")},
                {"note", in_plain_words(check.note)},
                {"process", check.site.empty() ? check.role : fmt::format("{}, at {}", check.role, check.site)},
                {"output", group.last_output},
                {"also", joined_briefly(others, most_named)},
                {"repeat", check.verdict == Verdict::known ? "" : repeat_command(plan, group.case_id, group.repeat)}};
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return fields;
}

std::string finding_title(const FindingGroup& group) {
  const std::string manner = manner_of(group.first->status);
  return fmt::format("{} {}{}", name_of(word_for(*group.first)), group.names.front(),
                     manner.empty() ? "" : " (" + manner + ")");
}

std::string finding_text(const Fields& fields) {
  std::string text;
  for (const auto& [label, value] : fields)
    text += fmt::format("    {:<8} {}\n", label, replaced(value, "\n", "\n             "));
  return text;
}

}  // namespace cts
