// Costs. They are reported with their spread and never decide anything.
#pragma once

#include <algorithm>

#include "kit/latch.hpp"

namespace cts {

struct Arm {
  std::string name;
  std::function<void()> work;             // must return only when the work has completed
  std::function<void()> prepare = [] {};  // runs, untimed, before each repeat
  std::function<void()> finish = [] {};   // and after it
  std::function<double()> own_seconds{};  // how long the work took, by a better clock than the host's
};

// Records the median, with the 10th and 90th percentiles as its spread.
inline void measure_spread(const std::string& name, std::vector<double> samples, const std::string& unit) {
  std::sort(samples.begin(), samples.end());
  const std::size_t tenth = samples.size() / 10;
  this_rank().measure(name, samples[samples.size() / 2], unit, samples[tenth], samples[samples.size() - 1 - tenth]);
}

// Runs the arms in turn after one untimed pass, so that drift hits them alike. Records the time of each, its ratio to
// the first, and its bandwidth if it moves `bytes`.
inline void time_interleaved(const std::vector<Arm>& arms, int repeats, std::size_t bytes = 0) {
  std::vector<std::vector<double>> micros(arms.size());
  for (int repeat = -1; repeat < repeats; ++repeat) {
    for (std::size_t index = 0; index < arms.size(); ++index) {
      arms[index].prepare();
      recorder_hooks().note_timer_start();
      if (repeat >= 0) recorder_hooks().begin_timing();
      const double gross = seconds_taken(arms[index].work);
      const double net = gross - recorder_hooks().end_timing();
      recorder_hooks().note_timer_stop(arms[index].name);
      const double taken = (arms[index].own_seconds ? arms[index].own_seconds() : net) * 1e6;
      arms[index].finish();
      if (repeat >= 0) micros[index].push_back(taken);
    }
  }
  for (std::size_t index = 0; index < arms.size(); ++index) {
    std::vector<double> ratios;
    std::vector<double> speeds;
    for (std::size_t repeat = 0; repeat < micros[index].size(); ++repeat) {
      ratios.push_back(micros[index][repeat] / micros[0][repeat]);
      speeds.push_back(static_cast<double>(bytes) / micros[index][repeat] / 1e3);
    }
    measure_spread(arms[index].name, micros[index], "us");
    if (index > 0) measure_spread(arms[index].name + "_over_" + arms[0].name, ratios, "ratio");
    if (bytes > 0) measure_spread(arms[index].name + "_bandwidth", speeds, "GB/s");
  }
}

}  // namespace cts
