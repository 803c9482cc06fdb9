#include "results/report/observations.hpp"

#include "base/text.hpp"
#include "results/report/wording.hpp"

namespace cts {
namespace {

using ValuesByName = std::map<std::string, std::string>;

std::string spoken(const std::string& name) { return replaced(name, "_", " "); }

// Sentences that hold in several scopes, such as pairs of GPUs, are said once.
class ScopedSentences {
 public:
  void add(const std::string& scope, const std::string& sentence) {
    all_scopes_.insert(scope);
    auto found = std::ranges::find(sentences_, sentence, &Sentence::first);
    if (found == sentences_.end()) found = sentences_.insert(found, {sentence, {}});
    add_once(found->second, scope);
  }

  void append_to(std::vector<std::string>& lines, std::size_t most) const {
    constexpr std::size_t most_scopes = 4;
    for (std::size_t index = 0; index < std::min(most, sentences_.size()); ++index) {
      const auto& [sentence, scopes] = sentences_[index];
      const bool is_everywhere = scopes.size() == all_scopes_.size();
      lines.push_back(is_everywhere ? sentence : fmt::format("{} ({})", sentence, joined_briefly(scopes, most_scopes)));
    }
    if (sentences_.size() > most)
      lines.push_back(fmt::format("There are {} more in report.html.", sentences_.size() - most));
  }

 private:
  using Sentence = std::pair<std::string, std::vector<std::string>>;
  std::vector<Sentence> sentences_;
  std::set<std::string> all_scopes_;
};

void add_answers(const Question& question, const CaseResult& result, std::vector<std::string>& lines) {
  std::map<std::string, ValuesByName> seen;
  for (const Check& check : result.checks) {
    if (check.status == Status::observed) seen[check.scope][check.local_name] = check.value;
  }
  if (seen.empty()) return;
  ScopedSentences answers;
  for (const auto& scoped : seen) {
    const auto fits = [&](const Reading& reading) { return std::ranges::includes(scoped.second, reading.predicts); };
    const auto reading = std::ranges::find_if(question.readings, fits);
    answers.add(scoped.first, "  " + (reading == question.readings.end() ? "The evidence is mixed." : reading->says));
  }
  lines.push_back(question.asks);
  answers.append_to(lines, seen.size());
}

std::string sentence_of(const Check& observed) {
  const bool is_result = observed.value.starts_with("cuda") || observed.value.starts_with("CUDA_");
  return as_sentence(
      fmt::format("{}{} {}", spoken(observed.local_name), is_result ? " gave" : ":", in_plain_words(observed.value)));
}

std::string figure(double number) { return fmt::format("{:.{}f}", number, number < 10 ? 2 : number < 100 ? 1 : 0); }

// `time_interleaved` gives each variant a time, and perhaps a speed and a ratio to the first. They make one sentence.
void add_measurements(const CaseRun& run, ScopedSentences& sentences) {
  std::string size;
  const auto& all = run.measurements;
  for (auto one = all.begin(); one != all.end(); ++one) {
    const std::string scope =
        one->name.substr(0, std::max(one->name.size() - one->local_name.size(), std::size_t{1}) - 1);
    if (one->local_name == "size") size = " for " + size_in_words(static_cast<std::int64_t>(one->number));
    if (one->local_name == "size" || one->unit == gpus_unit) continue;
    const std::string name = one->local_name;
    std::string text = one->unit == "us" ? fmt::format("{} took {} µs{}", spoken(name), figure(one->number), size)
                       : one->unit == "bytes"
                           ? fmt::format("{}: {}", spoken(name), size_in_words(static_cast<std::int64_t>(one->number)))
                           : fmt::format("{}: {} {}", spoken(name), figure(one->number), one->unit);
    if (one + 1 != all.end() && one[1].local_name.starts_with(name + "_over_")) {
      ++one;
      text +=
          fmt::format(", {} times as long as {}", figure(one->number), spoken(one->local_name.substr(name.size() + 6)));
    }
    if (one + 1 != all.end() && one[1].local_name == name + "_bandwidth")
      text += fmt::format(" ({} GB/s)", speed_text((++one)->number));
    sentences.add(scope, as_sentence(text));
  }
}

}  // namespace

std::vector<std::string> observation_lines(const CaseResult& result, const Claims& claims) {
  constexpr std::size_t most_of_a_kind = 12;
  std::vector<std::string> lines;
  if (const auto question = claims.questions.find(result.run.id); question != claims.questions.end())
    add_answers(question->second, result, lines);
  ScopedSentences observed;
  std::map<std::string, bool> has_held;
  for (const Check& check : result.checks) {
    if (check.status == Status::observed) observed.add(check.scope, sentence_of(check));
    if (!check.claim.empty() && check.status != Status::unsupported)
      has_held.emplace(check.claim, true).first->second &= check.status == Status::pass;
  }
  observed.append_to(lines, most_of_a_kind);
  ScopedSentences measured;
  add_measurements(result.run, measured);
  const bool has_times = std::ranges::any_of(result.run.measurements, &Measurement::is_cost);
  if (has_times && !result.run.simulated.empty()) lines.emplace_back("These times are simulated, and no GPU's.");
  measured.append_to(lines, most_of_a_kind);
  for (const TwinTotal& twin : twin_totals({&result, 1}))
    lines.push_back(fmt::format("With its ordering taken out, {} {}.", twin.check, twin_text(twin)));
  for (const auto& [claim, holds] : has_held) {
    if (holds && result.status <= Status::pass) lines.push_back("Promise kept: " + claims.find(claim).says);
  }
  return lines;
}

}  // namespace cts
