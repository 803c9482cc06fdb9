// The findings that a user has chosen to accept.
#pragma once

#include "features/trace/places.hpp"

namespace cts::trace {

struct Suppression {
  std::string rule{};
  std::string library{};  // Both are globs, of a whole path or of its last part.
  std::string file{};
  std::string reason{};
  std::string place{};  // in its own file

  [[nodiscard]] bool matches(const std::string& broken_rule, const CallStack& stack) const;
};

struct Suppressions {
  std::vector<Suppression> entries{};
  std::string source{};
};

Suppressions read_suppressions(const fs::path& path, const Claims& claims);

}  // namespace cts::trace
