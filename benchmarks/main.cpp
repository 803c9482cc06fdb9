// Prints each figure beside its floor and its target, as a Markdown table. A missed target is no error.
#include "benchmarks/tools.hpp"

int main(int count, char** words) try {
  const std::string_view part = count == 2 ? words[1] : "";
  const std::map<std::string_view, void (*)()> parts{{"gpu", cts::benchmark_on_gpu},
                                                     {"capture", cts::benchmark_capture},
                                                     {"host", cts::benchmark_on_host},
                                                     {"explore", cts::benchmark_exploring},
                                                     {"judge", cts::benchmark_judging_traces}};
  if (!parts.contains(part)) cts::fail("expected gpu or capture, which need a GPU, or host, explore or judge");
  fmt::print("| Figure | Ours | Floor | Target | |\n|---|---|---|---|---|\n");
  parts.at(part)();
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 2;
}
