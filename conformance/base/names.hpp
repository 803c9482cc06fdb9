// The spelling of enumerators in files and on screen.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cts {

// Specialised for each enum: its names in order, separated by spaces.
template <class Enum>
inline constexpr std::string_view spelling{};

template <class Enum>
concept Named = !spelling<Enum>.empty();

std::vector<std::string_view> words_of(std::string_view text);

template <Named Enum>
const std::vector<std::string_view>& names_of() {
  static const auto names = words_of(spelling<Enum>);
  return names;
}

template <Named Enum>
std::string name_of(Enum value) {
  return std::string{names_of<Enum>().at(static_cast<std::size_t>(value))};
}

template <Named Enum>
std::vector<Enum> all_of() {
  std::vector<Enum> values;
  for (std::size_t index = 0; index < names_of<Enum>().size(); ++index) values.push_back(static_cast<Enum>(index));
  return values;
}

template <Named Enum>
std::optional<Enum> named(std::string_view name) {
  const auto& names = names_of<Enum>();
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

template <Named Enum>
std::string choices_of() {
  return fmt::format("{}", fmt::join(names_of<Enum>(), ", "));
}

}  // namespace cts
