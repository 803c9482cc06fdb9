#include "features/explain/error_causes.hpp"

#include <cctype>

#include "base/text.hpp"
#include "base/toml.hpp"
#include "features/explain/knowledge.hpp"
#include "model/start_errors.hpp"
#include "results/diagnosis/obstacles.hpp"

namespace cts {
namespace {

std::string as_sentence(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text + (text.ends_with('.') ? "" : ".");
}

class ExplanationsReader {
 public:
  explicit ExplanationsReader(const Knowledge& known) : known_(known) {}

  Explanations read(const Toml& root) {
    root.allow_only({"format", "cause", "measured"});
    for (const Toml& row : root.at("cause").items()) add_cause(row);
    for (const Toml& row : root.at("measured").items()) add_measured(row);
    return found_;
  }

 private:
  void add_cause(const Toml& row) {
    row.allow_only({"rule", "obstacle", "start", "says", "mark", "fix", "seen", "read", "source"});
    ErrorCause cause = borrowed_by(row);
    if (const auto says = row.find("says")) cause.says = says->text();
    if (const auto fix = row.find("fix")) cause.fixes = {fix->text()};
    cause.mark = row.text_or_empty("mark");
    if (cause.says.empty() || cause.fixes.empty()) row.refuse("a cause needs its words and a fix");
    for (const auto& [call, checks] : entries_in(row, "seen")) {
      for (const auto& check : checks.texts()) add_seen(call, check, cause);
    }
    for (const auto& [call, names] : entries_in(row, "read")) {
      for (const auto& name : names.texts()) {
        const CudaError* error = known_.error_named(name);
        if (error == nullptr) names.refuse(name + " is no error of CUDA");
        cause.evidence.push_back({call, error->number, source_of(row)});
      }
    }
    found_.causes.push_back(std::move(cause));
  }

  // What other tables already say.
  [[nodiscard]] ErrorCause borrowed_by(const Toml& row) const {
    if (const auto id = row.find("rule")) {
      const auto rule = known_.expectations.claims.rules.find(id->text());
      if (rule == known_.expectations.claims.rules.end() || rule->second.finding.empty())
        id->refuse("`trace` has no such rule");
      return {as_sentence(replaced(rule->second.finding, "{}", "memory")), {rule->second.says}, rule->first};
    }
    if (const auto obstacle = row.find("obstacle")) {
      const Advice advice = advice_on(obstacle->choice<Obstacle>(), "the two processes", "UUID");
      return {as_sentence(advice.cause),
              {"In Docker, " + advice.docker + ".", "In Kubernetes, " + advice.kubernetes + "."}};
    }
    const auto start = row.find("start");
    if (!start) return {};
    const auto error = std::ranges::find(start_errors, start->choice<StartCause>(), &StartError::cause);
    if (error == start_errors.end()) start->refuse("no error of CUDA stands for this cause");
    ErrorCause cause{fmt::format("CUDA does not start, {}.", error->why), {as_sentence(error->step)}};
    for (const int number : error->numbers) cause.evidence.push_back({"", number, source_of(row)});
    return cause;
  }

  static std::string source_of(const Toml& row) { return "From " + row.at("source").text() + "."; }

  static std::vector<std::pair<std::string, Toml>> entries_in(const Toml& row, const char* key) {
    const auto table = row.find(key);
    if (!table) return {};
    auto entries = table->entries();
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second.begin().line; });
    for (auto& [call, value] : entries) {
      if (call == "any") call.clear();
    }
    return entries;
  }

  void add_seen(const std::string& call, const std::string& check, ErrorCause& cause) {
    const std::size_t before = cause.evidence.size();
    for (const ExpectedFile& file : known_.hardware) {
      const auto line = file.lines.find(check);
      const CudaError* error = line == file.lines.end() ? nullptr : known_.error_named(line->second.value);
      if (error == nullptr) continue;
      cause.evidence.push_back({call, error->number, fmt::format("Measured by {}.", check.substr(0, check.find('/')))});
    }
    if (cause.evidence.size() == before) found_.unsupported.push_back(check);
  }

  void add_measured(const Toml& row) {
    row.allow_only({"calls", "says", "case", "records"});
    const MeasuredFact fact{row.at("calls").texts(), row.at("says").text(), row.at("case").text()};
    if (find_case(known_.cases, fact.case_id) == nullptr) return found_.unsupported.push_back(fact.case_id);
    for (const auto& record : entries_in(row, "records")) {
      const std::string check = fact.case_id + "/" + record.first;
      const auto agrees = [&](const ExpectedFile& file) {
        return file.lines.contains(check) && file.lines.at(check).value == record.second.text();
      };
      if (std::ranges::none_of(known_.hardware, agrees)) return found_.unsupported.push_back(check);
    }
    found_.measured.push_back(fact);
  }

  const Knowledge& known_;
  Explanations found_;
};

}  // namespace

std::vector<CudaError> read_cuda_errors(const fs::path& texts) {
  static const std::vector<std::pair<int, std::string>> names{
#include "result_names.inc"
  };
  auto text_of = json_as<std::map<int, std::string>>(read_stored_json(texts, 1)["texts"], texts.string());
  std::vector<CudaError> errors;
  for (const auto& [number, name] : names) {
    auto error = std::ranges::find(errors, number, &CudaError::number);
    if (error == errors.end()) error = errors.insert(error, {number, {}, text_of[number]});
    error->names.push_back(name);
  }
  return errors;
}

Explanations read_explanations(const fs::path& file, const Knowledge& known) {
  return ExplanationsReader{known}.read(Toml::read(file, 1));
}

}  // namespace cts
