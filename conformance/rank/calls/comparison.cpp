#include "rank/calls/comparison.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <vector>

#include "kit/snippets.hpp"

namespace cts::calls {

WrongBytes compare_on_host(const void* data, std::size_t size, int seed) {
  std::vector<std::uint8_t> seen(size);
  WrongBytes wrong{cudaMemcpy(seen.data(), data, size, cudaMemcpyDeviceToHost)};
  std::array<std::uint8_t, 251 * 16> wanted{};  // a whole number of the data's periods
  fill_on_host(wanted.data(), std::min(size, wanted.size()), seed);
  for (std::size_t start = 0; start < size; start += wanted.size()) {
    const std::size_t length = std::min(wanted.size(), size - start);
    if (std::memcmp(&seen[start], wanted.data(), length) == 0) continue;
    for (std::size_t index = 0; index < length; ++index) {
      if (seen[start + index] == wanted[index] || wrong.count++ > 0) continue;
      wrong.detail = fmt::format("the first is byte {}, which is {:#04x} and not {:#04x}", start + index,
                                 seen[start + index], wanted[index]);
    }
  }
  if (wrong.count > 0) wrong.detail = fmt::format("{} of {} bytes are wrong; {}", wrong.count, size, wrong.detail);
  return wrong;
}

}  // namespace cts::calls
