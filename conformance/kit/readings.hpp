// Device-wide readings, which another tenant of the GPU can spoil.
#pragma once

#include <cstdlib>

#include "kit/calls.hpp"
#include "kit/nvml.hpp"

namespace cts {

// Large enough to stand out from the driver's own bookkeeping, and small enough for any GPU.
inline constexpr std::size_t noticeable_bytes = 32_MiB;

inline long long free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  CTS_MUST(cudaMemGetInfo(&free, &total));
  return static_cast<long long>(free);
}

inline bool is_about(long long change, std::size_t bytes) {
  return std::llabs(change - static_cast<long long>(bytes)) < static_cast<long long>(noticeable_bytes / 2);
}

// Whether NVML shows that only this case's `processes` use the current GPU.
inline bool is_alone(std::size_t processes) {
  if (!this_rank().has(Need::process_list)) return false;
  const auto listed = nvml::processes_on(this_rank().pci(current_gpu()));
  return listed && listed->size() <= processes;
}

inline constexpr const char* maybe_not_alone = "another process may be using the GPU";

// Checks that free memory rose by about `bytes`. Anything else fails only if nobody else can have caused it.
inline void check_change(const std::string& name, const std::string& claim, long long change, std::size_t bytes,
                         std::size_t processes, Site site = Site{}) {
  const Finding finding = that(is_about(change, bytes), "a change of about " + std::to_string(bytes / 1_MiB) + " MiB",
                               "another change", std::to_string(change / (1 << 20)) + " MiB");
  if (finding.agrees || is_alone(processes)) return this_rank().check(name, claim, finding, site);
  this_rank().inconclusive(name, maybe_not_alone, site);
}

// Observes whether a change in free memory is nothing or is `noticeable_bytes`.
inline void observe_change(const std::string& name, long long change, std::size_t processes, Site site = Site{}) {
  if (!is_alone(processes)) return this_rank().inconclusive(name, maybe_not_alone, site);
  const char* otherwise = is_about(change, 0) ? "no" : "partly";
  this_rank().observe(name, is_about(change, noticeable_bytes) ? "yes" : otherwise, site);
}

}  // namespace cts
