// NVML lists a process once it has a context, with memory to its name, and not when it has merely initialised CUDA.
#include "kit/driver.hpp"
#include "kit/memory.hpp"
#include "kit/readings.hpp"

namespace cts::context_own_process_entry {
namespace {

using Entries = std::vector<nvml::ProcessEntry>;

// In a container NVML's process numbers are not ours, so ours is the entry that is new.
Entries listed_since(const Entries& earlier) {
  Entries entries = processes_listed_on(0);
  for (const auto& old : earlier) {
    const auto same = std::find_if(entries.begin(), entries.end(), [&](const auto& one) { return one.pid == old.pid; });
    if (same != entries.end()) entries.erase(same);
  }
  return entries;
}

void worker(Rank& rank) {
  const Entries others = processes_listed_on(0);
  int count = 0;
  CTS_MUST(cudaGetDeviceCount(&count));
  const Entries initialised = listed_since(others);
  CTS_ALLOCATE(cudaSetDevice(0));
  const Entries entries = listed_since(others);
  const auto has_gone = [&](const auto& entry) { return entries.empty() || entry.pid != entries[0].pid; };
  if (entries.size() > 1 || std::any_of(initialised.begin(), initialised.end(), has_gone))
    rank.give_up(maybe_not_alone);
  rank.observe("listed_after_init", yes_or_no(!initialised.empty()));
  rank.observe("listed_with_context", yes_or_no(!entries.empty()));
  const bool has_memory = !entries.empty() && entries[0].bytes > 0;
  const Fact none_is_empty = same(nvml_output(NvmlReading::empty_entries, has_memory ? 0 : 1, {0}), 0);
  rank.observe("entry_has_memory", entries.empty() ? Seen{"no"} : yes_or_no(none_is_empty));
}

const Case declaration{{.id = "context.own_process_entry",
                        .needs = {Need::process_list},
                        .roles = {{"worker", worker}},
                        .catches = {"entry_without_memory"}}};

}  // namespace
}  // namespace cts::context_own_process_entry
