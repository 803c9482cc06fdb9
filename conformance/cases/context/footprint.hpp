// What this process leaves on GPUs that it has not used.
#pragma once

#include <set>

#include "kit/driver.hpp"
#include "kit/events.hpp"
#include "kit/memory.hpp"
#include "kit/readings.hpp"
#include "kit/threads.hpp"

namespace cts {

// Allocates, launches, exports and records on the current GPU.
inline void do_ordinary_work() {
  const Buffer buffer{block_bytes, this_rank().pattern("data")};
  if (this_rank().has(Need::legacy_memory)) handle_of(buffer);
  const Event event = make_event(cudaEventDisableTiming);
  CTS_MUST(cudaEventRecord(event.get(), nullptr));
  CTS_MUST(cudaDeviceSynchronize());
}

// Made before the work. In a container NVML's process numbers are not ours, so our entry is the one that is new.
class Footprint {
 public:
  Footprint() {
    for (int gpu = 0; gpu < this_rank().gpus(); ++gpu) {
      for (const auto& entry : processes_listed_on(gpu)) earlier_.insert(entry.pid);
    }
  }

  // `own` is the GPU as the suite numbers it, and `ordinal` as this process does.
  void check(const std::string& name, int own, int ordinal, Site site = Site{}) const {
    Rank& rank = this_rank();
    int visible = 0;
    CTS_MUST(cudaGetDeviceCount(&visible));
    for (int gpu = 0; gpu < visible; ++gpu) {
      if (gpu == ordinal) continue;
      rank.check(name + "_no_context", "context.only_where_used",
                 that(!has_context(gpu), "no context", "a context", "on GPU " + std::to_string(gpu)), site);
    }
    if (!rank.supports(name + "_entries", Need::process_list)) return;
    auto ours = processes_listed_on(own);
    std::erase_if(ours, [&](const auto& entry) { return earlier_.contains(entry.pid); });
    if (ours.size() != 1) return rank.inconclusive(name + "_entries", maybe_not_alone, site);
    bool listed = false;
    for (int gpu = 0; gpu < rank.gpus(); ++gpu) {
      if (gpu == own) continue;
      unsigned long long bytes = 0;
      for (const auto& entry : processes_listed_on(gpu)) {
        listed |= entry.pid == ours[0].pid;
        if (entry.pid == ours[0].pid && entry.bytes != ~0ULL) bytes += entry.bytes;
      }
      rank.check(name + "_no_memory", "context.only_where_used",
                 that(bytes == 0, "no memory", "memory", "on GPU " + std::to_string(gpu)), site);
    }
    // An entry of 0 MiB is no context, and nothing documents it either way.
    rank.observe(name + "_listed_elsewhere", yes_or_no(listed), site);
  }

 private:
  std::set<unsigned> earlier_;
};

}  // namespace cts
