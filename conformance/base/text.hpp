#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cts {

std::vector<std::string_view> words_of(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string trimmed(std::string_view text);
std::string replaced(const std::string& text, std::string_view from, std::string_view to);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
// The first `most`, and how many more there are.
std::string joined_briefly(std::vector<std::string> parts, std::size_t most, std::string_view separator = ", ");
// "a, b and c"
std::string listed(std::vector<std::string> parts, std::string_view last_word = "and");

// With a capital and a full stop.
std::string as_sentence(std::string text);

std::string counted(std::size_t count, std::string_view noun);
std::string size_in_words(std::int64_t bytes);

// A word or a command line that a POSIX shell reads back unchanged.
std::string shell_word(std::string_view word);
std::string shell_line(const std::vector<std::string>& words);

// The words that a shell would make of the line. Nothing if it is more than one plain command.
std::optional<std::vector<std::string>> shell_words(const std::string& line);

// The libraries in a value of LD_PRELOAD.
std::vector<std::string> libraries_in(const std::string& variable);

// Replaces control characters, so that text from a file or a driver cannot steer a terminal.
std::string printable(std::string_view text);

// Replaces each byte that is not part of a UTF-8 character by U+FFFD.
std::string valid_utf8(std::string_view text);

std::string sha256(std::string_view bytes);

// The variable's value; empty when it is not set.
std::string environment(const char* name);

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != range.end();
}

// At most `most` of them, from `first` on.
template <class Value>
std::span<const Value> part_of(const std::vector<Value>& values, std::size_t first, std::size_t most) {
  first = std::min(first, values.size());
  return {values.data() + first, std::min(most, values.size() - first)};
}

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (!contains(values, value)) values.push_back(value);
}

}  // namespace cts
