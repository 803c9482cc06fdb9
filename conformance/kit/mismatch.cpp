#include "kit/mismatch.hpp"

#include <cstring>

namespace cts {
namespace {

std::uint64_t unmix(std::uint64_t value) {
  std::uint64_t inverse = mix_multiplier;
  for (int step = 0; step < 5; ++step) inverse *= 2 - mix_multiplier * inverse;  // Newton's method, modulo 2^64
  value = (value ^ (value >> 32U)) * inverse;
  value = (value ^ (value >> 32U)) * inverse;
  return value ^ (value >> 32U);
}

}  // namespace

Mismatch classify(const Tally& tally, Pattern wanted, const std::vector<std::uint8_t>& sample) {
  if (tally.poisoned == tally.wrong) return {"untouched poison"};
  if (tally.zeros == tally.wrong) return {"zeros"};
  if (tally.ones == tally.wrong) return {"all ones"};
  // Two neighbouring words of any pattern unmix to neighbouring numbers, which give its key and offset.
  for (std::size_t skip = 0; skip < 8 && skip + sizeof(Chunk) <= sample.size(); ++skip) {
    Chunk words{};
    std::memcpy(&words, &sample[skip], sizeof words);
    for (const std::uint64_t flipped : {std::uint64_t{0}, poison_bits * every_byte}) {
      const std::uint64_t index = unmix(words.low ^ flipped);
      if (unmix(words.high ^ flipped) != index + 1) continue;
      constexpr std::uint64_t nearby = std::uint64_t{1} << 40U;
      if (index - wanted.key + nearby > 2 * nearby) return {"another transfer's pattern"};
      if (flipped != wanted.flipped) return {"untouched poison"};
      const auto origin = static_cast<std::int64_t>(index - wanted.key) * 8;
      const std::int64_t shift = origin - wanted.start - static_cast<std::int64_t>(tally.first + skip);
      if (shift != 0) return {"shifted", shift};
    }
  }
  return {"scattered bits"};
}

}  // namespace cts
