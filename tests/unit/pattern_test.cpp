#include <random>

#include "kit/mismatch.hpp"
#include "support.hpp"

namespace cts {
namespace {

// Compares with many lanes, as a GPU would.
std::pair<Tally, Mismatch> compared(const std::vector<std::uint8_t>& bytes, std::size_t skip, Pattern wanted) {
  Tally tally;
  constexpr std::size_t lanes = 7;
  for (std::size_t lane = 0; lane < lanes; ++lane)
    compare_body({nullptr, &bytes[skip], bytes.size() - skip, wanted, &tally}, {lane, lanes});
  if (tally.wrong == 0) return {tally, {}};
  const auto first = bytes.begin() + static_cast<std::ptrdiff_t>(skip + tally.first);
  return {tally,
          classify(tally, wanted, {first, first + std::min<std::ptrdiff_t>(mismatch_sample, bytes.end() - first)})};
}

std::vector<std::uint8_t> filled(std::size_t skip, std::size_t size, Pattern pattern) {
  std::vector<std::uint8_t> bytes(skip + size);
  for (std::size_t lane = 0; lane < 3; ++lane) fill_body({&bytes[skip], nullptr, size, pattern}, {lane, 3});
  return bytes;
}

TEST(Patterns, AnyOneWrongBitIsFoundAtItsOffset) {
  std::mt19937_64 random{1};
  for (int trial = 0; trial < 500; ++trial) {
    const Pattern pattern{random(), static_cast<std::int64_t>(random() % 100) - 50};
    const std::size_t skip = random() % 16;
    const std::size_t size = 1 + random() % 300;
    auto bytes = filled(skip, size, pattern);
    ASSERT_EQ(compared(bytes, skip, pattern).first.wrong, 0U);
    ASSERT_EQ(compared(bytes, skip, pattern).first.compared, size);
    const std::size_t offset = random() % size;
    bytes[skip + offset] ^= static_cast<std::uint8_t>(1U << (random() % 8));
    ASSERT_EQ(compared(bytes, skip, pattern).first.wrong, 1U);
    ASSERT_EQ(compared(bytes, skip, pattern).first.first, offset);
  }
}

TEST(Patterns, WrongDataIsTracedToItsOrigin) {
  std::mt19937_64 random{2};
  for (int trial = 0; trial < 200; ++trial) {
    const Pattern pattern{random()};
    const auto shift = static_cast<std::int64_t>(1 + random() % 5000) * (trial % 2 == 0 ? 1 : -1);
    const auto seen_as = [&](Pattern written) { return compared(filled(0, 512, written), 0, pattern); };
    ASSERT_EQ(seen_as(pattern.poison()).first.wrong, 512U);
    ASSERT_EQ(seen_as(pattern.poison()).second.shape, "untouched poison");
    ASSERT_EQ(seen_as(pattern.from(shift)).second.shift, shift);
    ASSERT_EQ(seen_as(Pattern{random()}).second.shape, "another transfer's pattern");
    ASSERT_EQ(seen_as(Pattern{pattern.key, 0, 0x0100}).second.shape, "scattered bits");
  }
}

}  // namespace
}  // namespace cts
