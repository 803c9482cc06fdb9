#pragma once

#include <chrono>

namespace cts {

// Seconds on a clock that never jumps.
inline double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Deadline {
 public:
  explicit Deadline(double seconds) : end_(monotonic_seconds() + seconds) {}

  [[nodiscard]] double left() const { return end_ - monotonic_seconds(); }
  [[nodiscard]] bool passed() const { return left() <= 0; }

 private:
  double end_;
};

}  // namespace cts
