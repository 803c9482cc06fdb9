// Running and timing the programs of the build tree that the benchmark is in.
#pragma once

#include "base/json.hpp"
#include "runner/clean_up.hpp"
#include "runner/process.hpp"

namespace cts {

using Words = std::vector<std::string>;

std::string in_tree(const std::string& path);

struct Timed {
  double seconds = 0;
  double peak_mib = 0;  // of that process alone
  fs::path folder{};

  [[nodiscard]] Json results() const { return read_stored_json(folder / "results.json", 1); }
};

// Starts them together. Throws unless all end so.
Timed time_programs(const std::vector<Command>& commands, std::string_view ending = clean_exit);

// `ipc-cts run` with these words, into a new scratch folder. It must be green.
Timed time_run(Words words, const Environment& variables = {}, const std::string& root = ".");

// The same cases as a plain `ipc-cts run`, through ctest.
Timed time_ctest();

double median(std::vector<double> numbers);

// A row of the table of figures.
void show(const std::string& figure, const std::string& ours, const std::string& floor, const std::string& target,
          bool is_met);

void benchmark_on_gpu();
void benchmark_on_host();
void benchmark_exploring();
void benchmark_judging_traces();
void benchmark_capture();

// With no words, on the hardware.
void benchmark_harness(const Words& target);
void benchmark_walking(const Words& target, int seconds);

}  // namespace cts
