// The standard's distributions differ between libraries, and a seed must give the same program everywhere.
// So no two arguments of a call may both draw: gcc takes them from the right on x86-64, and from the left on Arm.
#pragma once

#include <numeric>
#include <random>

namespace cts::explore {

class Rng {
 public:
  explicit Rng(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t any() { return engine_(); }

  // Both ends included.
  template <class Integer>
  Integer between(Integer low, Integer high) {
    return low + static_cast<Integer>(any() % static_cast<std::uint64_t>(high - low + 1));
  }

  bool chance(int percent) { return between(0, 99) < percent; }

  // A blank value if there are none.
  template <class Values>
  typename Values::value_type one_of(const Values& values) {
    if (values.empty()) return {};
    return *std::next(values.begin(), between<std::ptrdiff_t>(0, std::ssize(values) - 1));
  }

  // The weights are by value, and some are positive.
  template <class Value>
  Value weighted(const std::vector<std::pair<Value, int>>& weights) {
    const auto add = [](int sum, const auto& entry) { return sum + entry.second; };
    int left = between(1, std::accumulate(weights.begin(), weights.end(), 0, add));
    return std::ranges::find_if(weights, [&](const auto& entry) { return (left -= entry.second) <= 0; })->first;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cts::explore
