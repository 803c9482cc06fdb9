#pragma once

#include "judge/expected.hpp"

namespace cts {

// How the machine differs from the one that the file describes.
struct Difference {
  std::string text;
  bool is_red = false;
};

std::vector<Difference> platform_differences(const ExpectedFile& file, const Platform& platform);

}  // namespace cts
