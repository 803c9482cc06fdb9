// The values at which code tends to break: each power of two from 16 on, with its two neighbours.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "kit/region.hpp"
#include "kit/scratch_buffers.hpp"

namespace cts {

using Limits = std::vector<std::size_t>;

// The neighbours lie a `unit` away.
inline Limits limits_up_to(std::size_t most, std::size_t unit = 1) {
  Limits limits;
  for (std::size_t power = std::max<std::size_t>(16, unit); power <= most; power *= 2) {
    for (const std::size_t value : {power - unit, power, power + unit}) {
      if (value > (limits.empty() ? 0 : limits.back())) limits.push_back(value);
    }
  }
  return limits;
}

// How far a case takes sizes. A fault that begins at some size shows at any greater one, so one size stands for all
// those that are dear.
struct Reach {
  std::size_t every;     // limit up to this one
  std::size_t furthest;  // and then just past this one

  [[nodiscard]] Limits sizes(std::size_t unit = 1) const {
    Limits limits = limits_up_to(std::min(every, furthest), unit);
    if (furthest > every) limits.push_back(furthest + unit);
    return limits;
  }

  // Of a buffer that holds any of them, at any such offset a small payload, and a guard.
  [[nodiscard]] std::size_t bytes() const { return furthest + 2_MiB; }
};

inline constexpr Reach whole_reach{4096_MiB, 4096_MiB};

// As much of it as the current GPU can spare, which the other roles get from `agreed_reach`. Less than all is not
// covered on a small GPU, and is no answer on a large one, which has the room when nothing else takes it.
inline Reach afford(Reach reach) {
  const std::size_t furthest = std::bit_floor(affordable(reach.bytes()) - 1);
  if (furthest < reach.furthest) {
    const std::string why = "too little free GPU memory for sizes past " + std::to_string(furthest / 1_MiB) + " MiB";
    if (this_rank().has(Need::large_memory)) this_rank().give_up(why);
    this_rank().report(record::Unsupported{"largest_sizes", Need::large_memory, why});
  }
  reach = {std::min(reach.every, furthest), std::min(reach.furthest, furthest)};
  this_rank().send("reach", reach);
  return reach;
}

inline Reach agreed_reach() {
  scratch_buffers();  // before waiting, so that the two contexts are created side by side
  return this_rank().receive<Reach>("reach");
}

// Says in a failed finding's detail where it failed, such as at "size" 4097.
inline Finding at_limit(const std::string& what, std::size_t value, Finding finding) {
  if (!finding.agrees)
    finding.detail += (finding.detail.empty() ? "at " : "; at ") + what + " " + std::to_string(value);
  return finding;
}

}  // namespace cts
