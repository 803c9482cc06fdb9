#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <wordexp.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <cctype>
#include <cstdlib>
#include <memory>

namespace cts {

constexpr auto is_blank = [](char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
};

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  boost::split(words, text, is_blank);
  std::erase(words, "");
  return words;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char letter) { return letter == separator; });
  if (parts.back().empty()) parts.pop_back();  // A separator ends a part, as it does a line.
  return parts;
}

std::string trimmed(std::string_view text) { return boost::trim_copy_if(std::string{text}, is_blank); }

std::string replaced(const std::string& text, std::string_view from, std::string_view to) {
  return text.find(from) == std::string::npos ? text : boost::replace_all_copy(text, from, to);  // Boost is slow
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string joined_briefly(std::vector<std::string> parts, std::size_t most, std::string_view separator) {
  if (parts.size() <= most) return joined(parts, separator);
  const std::size_t more = parts.size() - most;
  parts.resize(most);
  return fmt::format("{} and {} more", joined(parts, separator), more);
}

std::string listed(std::vector<std::string> parts, std::string_view last_word) {
  if (parts.size() < 2) return joined(parts);
  const std::string last = parts.back();
  parts.pop_back();
  return fmt::format("{} {} {}", joined(parts), last_word, last);
}

std::string as_sentence(std::string text) {
  // A function's name or a path keeps its spelling.
  const bool is_word = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == text.find_first_of(" ,:");
  if (is_word && !text.empty())
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text.ends_with('.') ? text : text + ".";
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string size_in_words(std::int64_t bytes) {
  for (const auto& [unit, name] : {std::pair{std::int64_t{1} << 20U, "MiB"}, {1024, "KiB"}}) {
    if (bytes > 0 && bytes % unit == 0) return fmt::format("{} {}", bytes / unit, name);
  }
  return counted(static_cast<std::size_t>(bytes), "byte");
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains(std::string_view{"_-./:,=+@"}, static_cast<char>(letter));
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string{word};
  return "'" + replaced(std::string{word}, "'", R"('\'')") + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return joined(quoted, " ");
}

std::optional<std::vector<std::string>> shell_words(const std::string& line) {
  wordexp_t expanded{};
  if (wordexp(line.c_str(), &expanded, WRDE_NOCMD | WRDE_UNDEF) != 0) return std::nullopt;
  const std::unique_ptr<wordexp_t, decltype(&wordfree)> owner{&expanded, wordfree};
  return std::vector<std::string>{expanded.we_wordv, expanded.we_wordv + expanded.we_wordc};
}

std::vector<std::string> libraries_in(const std::string& variable) {
  const std::string spaced = replaced(variable, ":", " ");
  const auto words = words_of(spaced);
  return {words.begin(), words.end()};
}

std::string printable(std::string_view text) {
  std::string result{text};
  const auto steers = [](unsigned char letter) { return letter != '\n' && letter != '\t' && std::iscntrl(letter); };
  std::ranges::replace_if(result, steers, '?');
  return result;
}

std::string valid_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string result;
  while (!text.empty()) {
    const char* next = text.data();
    const bool is_valid = utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.data() + text.size()));
    // The decoder takes the byte that showed a sequence to be bad, and that byte may begin a good one.
    const auto length = is_valid ? static_cast<std::size_t>(next - text.data()) : 1;
    result += is_valid ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length);
  }
  return result;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace cts
