// Says what wrong data looks like.
#pragma once

#include <string>
#include <vector>

#include "kit/kernel_bodies.hpp"

namespace cts {

inline constexpr std::size_t mismatch_sample = 32;

struct Mismatch {
  std::string shape;
  std::int64_t shift = 0;  // for shifted data: where the bytes belong, less where they are
};

// `sample` holds the bytes that were seen from the first wrong one on.
Mismatch classify(const Tally& tally, Pattern wanted, const std::vector<std::uint8_t>& sample);

}  // namespace cts
