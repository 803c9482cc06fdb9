#include "results/report/result_words.hpp"

#include "base/text.hpp"

namespace cts {
namespace {

ResultWord word_for_verdict(Verdict verdict) {
  switch (verdict) {
    case Verdict::expected:
    case Verdict::fresh: return ResultWord::passed;
    case Verdict::uncovered: return ResultWord::skipped;
    case Verdict::known: return ResultWord::failed_as_expected;
    case Verdict::noted: return ResultWord::differed_in_detail;
    case Verdict::unjudged: return ResultWord::no_answer;
    case Verdict::improved:
    case Verdict::changed: return ResultWord::changed;
    case Verdict::regressed: break;
  }
  return ResultWord::failed;
}

std::string verb_of(ResultWord word, std::size_t count) {
  if (word == ResultWord::skipped) return count == 1 ? "was skipped" : "were skipped";
  if (word == ResultWord::no_answer) return count == 1 ? "has no answer" : "have no answer";
  return name_of(word);
}

}  // namespace

ResultWord word_for(const Check& check) { return word_for_verdict(check.verdict); }

ResultWord word_for(const CaseResult& result) {
  const ResultWord word = word_for_verdict(result.verdict);
  const bool ran_in_part = std::ranges::any_of(result.checks, &Check::is_answer) || result.status == Status::pass;
  return word == ResultWord::skipped && ran_in_part ? ResultWord::passed : word;
}

ResultWord word_for(Status status) {
  if (is_failure(status)) return ResultWord::failed;
  if (status == Status::unsupported) return ResultWord::skipped;
  return status <= Status::pass ? ResultWord::passed : ResultWord::no_answer;
}

std::string manner_of(Status status) { return is_failure(status) && status != Status::fail ? name_of(status) : ""; }

std::string outcome_in_words(const std::string& stored) {
  const std::string first = stored.substr(0, stored.find(' '));
  for (const Status status : all_of<Status>()) {
    if (name_of(status) != first) continue;
    const std::string word = status == Status::observed ? first : name_of(word_for(status));
    return first == stored ? word : word + ":" + stored.substr(first.size());
  }
  return stored;
}

std::string count_in_words(const std::vector<CaseResult>& cases, ResultWord least, ResultWord most) {
  std::map<ResultWord, std::size_t> counts;
  for (const CaseResult& result : cases) {
    if (const ResultWord word = word_for(result); word >= least && word <= most) ++counts[word];
  }
  std::vector<std::pair<ResultWord, std::size_t>> ordered{counts.begin(), counts.end()};
  if (least >= ResultWord::no_answer) std::ranges::reverse(ordered);
  std::vector<std::string> parts;
  parts.reserve(ordered.size());
  for (const auto& [word, count] : ordered)
    parts.push_back((parts.empty() ? counted(count, "case") : std::to_string(count)) + " " + verb_of(word, count));
  return listed(parts);
}

}  // namespace cts
