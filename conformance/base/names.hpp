// The spelling of enumerators in files and on screen.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string_view>
#include <vector>

#include "model/record.hpp"
#include "model/terms.hpp"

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

template <>
inline constexpr std::string_view spelling<Need> =
    "legacy_memory events pools pool_export vmm host_vmm fabric managed long_kernels process_list two_gpus peers "
    "non_peers three_peers nine_peers peer_atomics namespaces user_namespaces other_user pidfd_getfd large_memory";
template <>
inline constexpr std::string_view spelling<Mechanism> = "staged copy_engine kernel_load kernel_store ipc";
template <>
inline constexpr std::string_view spelling<Profile> = "quick standard full";
template <>
inline constexpr std::string_view spelling<Shape> = "one_gpu machine every_pair each_link all_at_once";
template <>
inline constexpr std::string_view spelling<Pairs> = "any peers non_peers atomics";
template <>
inline constexpr std::string_view spelling<Isolation> = "none ipc network pid private_shm user_namespace other_user";
template <>
inline constexpr std::string_view spelling<Visible> = "all own_gpu reversed";
template <>
inline constexpr std::string_view spelling<RecordKind> =
    "check observation measurement inconclusive unsupported unreleased step via latched spoiled served_by fault_fired "
    "role_done "
    "blocked gave_up error crash timeout begin launch round round_end end";

}  // namespace cts
