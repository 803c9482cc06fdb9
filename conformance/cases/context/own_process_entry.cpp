// NVML lists a process once it has a context, with memory to its name, and not when it has merely initialised CUDA.
#include "kit/driver.hpp"
#include "kit/memory.hpp"
#include "kit/readings.hpp"

namespace cts {
namespace {

std::size_t listed(const Rank& rank) {
  return nvml::processes_on(rank.pci(0)).value_or(std::vector<nvml::ProcessEntry>{}).size();
}

void worker(Rank& rank) {
  if (listed(rank) > 0) rank.give_up(maybe_not_alone);
  int count = 0;
  CTS_MUST(cudaGetDeviceCount(&count));
  const std::size_t initialised = listed(rank);
  CTS_ALLOCATE(cudaSetDevice(0));
  const auto entries = nvml::processes_on(rank.pci(0)).value_or(std::vector<nvml::ProcessEntry>{});
  if (entries.size() > 1) rank.give_up(maybe_not_alone);
  rank.observe("listed_after_init", yes_or_no(initialised > 0));
  rank.observe("listed_with_context", yes_or_no(!entries.empty()));
  rank.observe("entry_has_memory", yes_or_no(!entries.empty() && entries[0].bytes > 0));
}

const Case declaration{{.id = "context.own_process_entry",
                        .needs = {Need::process_list},
                        .roles = {{"worker", worker}},
                        .catches = {"entry_without_memory"}}};

}  // namespace
}  // namespace cts
