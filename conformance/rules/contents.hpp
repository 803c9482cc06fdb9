// What each byte of an allocation must hold. A byte that no run covers may hold anything.
#pragma once

#include <limits>

#include "rules/operation.hpp"
#include "rules/promises.hpp"

namespace cts::rules {

inline constexpr int counting_period = 251;  // as in kit/snippets/byte_of.cuh

struct Extent {
  Bytes begin = 0;
  Bytes end = 0;

  [[nodiscard]] Bytes size() const { return end - begin; }
  [[nodiscard]] bool overlaps(Extent other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
  bool operator==(const Extent&) const = default;
};

struct Run {
  Extent extent{};
  bool counts_up = false;
  int value = 0;                           // its byte, or the phase of its first byte
  Promise promise = Promise::memset_sets;  // that wrong bytes here would most likely break
  bool is_checked = false;
  // If the state names them: the operation that put the bytes here, and the one that made them up.
  Id writer = 0;
  Id origin = 0;

  // The part of it that lies in `window`, which it must overlap.
  [[nodiscard]] Run within(Extent window) const {
    Run part = *this;
    part.extent = {std::max(extent.begin, window.begin), std::min(extent.end, window.end)};
    if (counts_up) part.value = static_cast<int>((value + part.extent.begin - extent.begin) % counting_period);
    return part;
  }
};

class Contents {
 public:
  // In order, and cut to the extent.
  [[nodiscard]] std::vector<Run> runs_in(Extent extent) const {
    std::vector<Run> found;
    for (const Run& run : runs_) {
      if (run.extent.overlaps(extent)) found.push_back(run.within(extent));
    }
    return found;
  }

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }

  // The new runs lie in the extent, in order. What they leave of it is unknown from now on.
  void replace(Extent extent, const std::vector<Run>& runs) {
    std::vector<Run> all = runs_in({0, extent.begin});
    const std::vector<Run> after = runs_in({extent.end, std::numeric_limits<Bytes>::max()});
    all.insert(all.end(), runs.begin(), runs.end());
    all.insert(all.end(), after.begin(), after.end());
    // Reading a part of a run splits it, and reading the rest makes it one again.
    runs_.clear();
    for (const Run& run : all) {
      Run* last = runs_.empty() ? nullptr : &runs_.back();
      const bool goes_on =
          last != nullptr && last->extent.end == run.extent.begin &&
          std::tie(last->counts_up, last->promise, last->is_checked, last->writer, last->origin) ==
              std::tie(run.counts_up, run.promise, run.is_checked, run.writer, run.origin) &&
          run.value == (run.counts_up ? (last->value + last->extent.size()) % counting_period : last->value);
      if (goes_on) {
        last->extent.end = run.extent.end;
      } else {
        runs_.push_back(run);
      }
    }
  }

  // For the bytes that have been seen to be right: only what happens from now on can spoil them.
  void blame_checked_runs_on(Promise promise) {
    for (Run& run : runs_) {
      if (run.is_checked) run.promise = promise;
    }
  }

 private:
  std::vector<Run> runs_;
};

}  // namespace cts::rules
