#pragma once
#include <algorithm>

#include "stop_timer.cuh"

// The first time of each only warms up.
void print_times() {
  for (auto& [name, times] : microseconds) {
    times.erase(times.begin());
    std::sort(times.begin(), times.end());
    dprintf(STDOUT_FILENO, "%s: %.1f us, the median of %zu, from %.1f to %.1f\n", name.c_str(), times[times.size() / 2],
            times.size(), times.front(), times.back());
  }
}
