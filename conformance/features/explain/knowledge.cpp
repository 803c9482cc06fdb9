#include "features/explain/knowledge.hpp"

#include <strings.h>

#include <cctype>
#include <numeric>

#include "base/text.hpp"

namespace cts {
namespace {

struct Identifier {
  std::string name;
  char next = '\0';
};

std::vector<Identifier> identifiers_in(std::string_view text) {
  std::vector<Identifier> found;
  std::string name;
  for (const char letter : std::string{text} + " ") {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      name += letter;
    } else if (!name.empty()) {
      found.push_back({std::exchange(name, ""), letter});
    }
  }
  return found;
}

std::set<std::string> functions_called_in(std::string_view source) {
  std::set<std::string> functions;
  bool is_driver_call = false;
  for (const Identifier& word : identifiers_in(source)) {
    if (is_driver_call || (word.name.starts_with("cuda") && word.next == '(')) functions.insert(word.name);
    is_driver_call = word.name == "CTS_DRIVER";
  }
  return functions;
}

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::size_t edit_distance(const std::string& one, const std::string& other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == other[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

std::set<Subject> subjects_in(const Knowledge& known) {
  std::set<Subject> subjects;
  for (const CaseInfo& info : known.cases) subjects.insert({Topic::test_case, info.id});
  for (const Client& client : known.expectations.clients) subjects.insert({Topic::client, client.name});
  for (const auto& [function, ids] : known.callers) subjects.insert({Topic::call, function});
  for (const auto& [id, rule] : known.expectations.claims.rules) {
    subjects.insert({Topic::rule, id});
    for (const auto& function : rule.calls) subjects.insert({Topic::call, function});
  }
  for (const auto& [id, claim] : known.expectations.claims.by_id) {
    subjects.insert({Topic::claim, id});
    for (const Citation& citation : claim.citations) subjects.insert({Topic::call, citation.function});
  }
  for (const CudaError& error : known.errors) {
    for (const auto& name : error.names) subjects.insert({Topic::error, name});
  }
  for (const ErrorCause& cause : known.explanations.causes) {
    for (const ErrorEvidence& one : cause.evidence) subjects.insert({Topic::call, one.call});
  }
  for (const MeasuredFact& fact : known.explanations.measured) {
    for (const auto& call : fact.calls) subjects.insert({Topic::call, call});
  }
  subjects.erase({Topic::call, ""});
  return subjects;
}

}  // namespace

std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  for (Identifier& word : identifiers_in(text)) names.push_back(std::move(word.name));
  return names;
}

std::vector<std::string> errors_named_in(std::string_view text) {
  std::vector<std::string> names;
  for (const Identifier& word : identifiers_in(text)) {
    if (word.name == "cudaError_t") continue;
    if (word.name.starts_with("cudaError") || word.name.starts_with("CUDA_ERROR_")) add_once(names, word.name);
  }
  return names;
}

Knowledge::Knowledge(const Installation& installation, std::optional<Toolkit> headers)
    : cases(installation.cases()),
      libraries(installation.libraries()),
      expectations(installation.expectations()),
      toolkit(std::move(headers)),
      errors(read_cuda_errors(installation.data("errors.json"))) {
  if (toolkit) error_codes = toolkit->error_codes();
  for (const ErrorCode& code : error_codes) {  // The toolkit may be newer than the one that the suite was built with.
    const int number = static_cast<int>(code.number);
    auto error = std::ranges::find(errors, number, &CudaError::number);
    if (error == errors.end()) error = errors.insert(error, {number});
    add_once(error->names, code.name);
  }
  hardware = read_expected_files(installation.data("expected"), cases, expectations.deviations);
  std::erase_if(hardware, [](const ExpectedFile& file) { return !file.simulated.empty(); });
  for (ExpectedFile& file : hardware) {
    if (!file.existed) file.existed = installation.first_release();
  }
  for (const CaseInfo& info : cases) {
    const std::string text = installation.source_of(info);
    for (const auto& function : functions_called_in(text)) callers[function].push_back(info.id);
    for (const auto& error : errors_named_in(text)) expecters[error].push_back(info.id);
  }
  explanations = read_explanations(installation.data("explanations.toml"), *this);
  subjects = subjects_in(*this);
}

const CudaError* Knowledge::error_named(const std::string& name) const {
  const auto is_it = [&](const std::string& one) { return strcasecmp(one.c_str(), name.c_str()) == 0; };
  for (const CudaError& error : errors) {
    if (std::ranges::any_of(error.names, is_it)) return &error;
  }
  return nullptr;
}

const CudaError* Knowledge::error_numbered(int number) const {
  const auto error = std::ranges::find(errors, number, &CudaError::number);
  return error == errors.end() ? nullptr : &*error;
}

std::vector<Subject> Knowledge::subjects_named(const std::string& name) const {
  const std::string wanted = in_lower_case(name);
  std::vector<Subject> found;
  std::ranges::copy_if(subjects, std::back_inserter(found),
                       [&](const Subject& subject) { return in_lower_case(subject.name) == wanted; });
  for (const Client& client : expectations.clients) {
    if (in_lower_case(client.title) == wanted) add_once(found, {Topic::client, client.name});
  }
  if (found.empty() && toolkit && name.starts_with("cu") && !toolkit->sentences(name).empty())
    found.push_back({Topic::call, name});
  return found;
}

std::vector<Subject> Knowledge::subjects_like(const std::string& name) const {
  constexpr std::size_t shortest_part = 3;
  const std::string wanted = in_lower_case(name);
  std::set<std::pair<std::size_t, Subject>> ranked;
  for (const Subject& subject : subjects) {
    const std::string other = in_lower_case(subject.name);
    const std::size_t distance = edit_distance(wanted, other);
    const bool is_part = wanted.size() >= shortest_part && other.find(wanted) != std::string::npos;
    if (is_part || wanted.find(other) != std::string::npos || distance <= 1 + wanted.size() / 6)
      ranked.emplace(distance, subject);
  }
  std::vector<Subject> found;
  found.reserve(ranked.size());
  for (const auto& [distance, subject] : ranked) found.push_back(subject);
  return found;
}

}  // namespace cts
