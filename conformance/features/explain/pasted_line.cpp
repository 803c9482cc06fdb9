#include "features/explain/pasted_line.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "base/text.hpp"

namespace cts {
namespace {

// The longest, since one text may be part of another.
const CudaError* error_by_text(const std::vector<std::string>& words, const Knowledge& known) {
  const auto phrase = [](const auto& parts) { return boost::to_lower_copy(" " + joined(parts, " ") + " "); };
  const std::string line = phrase(words);
  const CudaError* found = nullptr;
  for (const CudaError& error : known.errors) {
    if (error.text.size() <= (found == nullptr ? 0 : found->text.size())) continue;
    if (line.find(phrase(names_in(error.text))) != std::string::npos) found = &error;
  }
  return found;
}

// A log has other numbers too, so it must stand alone, or follow the call or a word that announces it.
const CudaError* error_by_number(const std::string& line, const Knowledge& known) {
  const auto words = names_in(replaced(line, "-", "_"));  // so that -1 is not taken for 1
  static const std::set<std::string> announcing{"error", "failure", "failed", "code", "returned", "status", "result"};
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    int number = 0;
    const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (problem != std::errc{} || end != word.data() + word.size()) continue;
    const bool is_announced = at > 0 && announcing.contains(boost::to_lower_copy(words[at - 1]));
    if (is_announced || words.size() == 1 || (words.size() == 2 && words.front().starts_with("cu")))
      return known.error_numbered(number);
  }
  return nullptr;
}

}  // namespace

const CudaError* error_in(const std::string& line, const Knowledge& known) {
  const auto words = names_in(line);
  const CudaError* success = nullptr;  // A failed check often quotes its own comparison with cudaSuccess.
  for (const auto& word : words) {
    const CudaError* error = known.error_named(word);
    if (error != nullptr && error->number != 0) return error;
    if (error != nullptr && words.size() <= 2) success = error;
  }
  if (const CudaError* error = error_by_text(words, known)) return error;
  return success != nullptr ? success : error_by_number(line, known);
}

std::string call_in(const std::string& line, const Knowledge& known) {
  for (const auto& word : names_in(line)) {
    // A library's log has the symbol, such as cuIpcOpenMemHandle_v2.
    const std::string name = word.substr(0, word.find("_v"));
    for (const Subject& subject : known.subjects_named(name)) {
      if (subject.topic == Topic::call) return subject.name;
    }
  }
  return "";
}

}  // namespace cts
