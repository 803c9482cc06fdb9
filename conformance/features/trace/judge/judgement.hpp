// What the logs show, before it is put into words.
#pragma once

#include <map>
#include <optional>

#include "features/trace/judge/log.hpp"
#include "model/claims.hpp"
#include "results/diagnosis/obstacles.hpp"

namespace cts::trace {

// The rules that are about arguments, results and costs. Those about objects are in rules/rules.hpp.
CTS_ENUM(CallRule, flags_not_zero, fabric_no_channel, fork_after_start, call_refused, context_unused, peer_not_peers,
         peer_too_many, open_wrong_flags, open_from_two_contexts, close_missing, pool_share_managed,
         vmm_sends_own_handle, map_offset_not_zero, map_wrong_size, unmap_partial,
         (dma_buf_unaligned, "dma_buf.unaligned"), multicast_incomplete_team, multicast_bad_range,
         multicast_wrong_memory, multicast_unbind_other_range, event_wrong_flags, event_not_destroyed,
         event_record_in_other_context, event_wait_before_record, stream_value_in_managed_memory, stream_batch_too_long,
         copy_wider_than_pitch, copy_into_fresh_managed, reset_leaks_pool_memory, export_reused_handle);

std::string id_of(CallRule rule);

// A call in a trace, by its log and its time.
using Moment = std::pair<std::size_t, Time>;

struct Call {
  std::size_t log = 0;
  Time time = 0;
  // By their numbers in the log. No function stands for the end of the process.
  std::uint32_t function = 0;
  std::uint32_t stack = 0;
  std::uint32_t kernel = 0;
  std::optional<int> result{};  // none if it has not returned

  [[nodiscard]] bool has_failed() const { return result != 0; }
};

// A rule that is broken at one place in one process.
struct Breach {
  std::string rule{};
  std::string object{};  // such as "4 MiB of memory"
  Call call{};
  std::vector<Call> others{};
  FindingSeverity at_most = FindingSeverity::error;
  bool explains_failure = false;
  bool has_later_use = false;
  bool is_sure = true;  // that the program is to blame
  std::size_t count = 1;
  std::optional<Obstacle> obstacle{};  // between its process and the exporter
  const char* deviation = nullptr;     // the known one that it is
};

struct Judgement {
  std::vector<Log> logs{};
  std::vector<Breach> breaches{};
  std::vector<Call> unfinished{};            // that never returned, or have not yet
  std::map<std::size_t, Call> last_calls{};  // of the processes that are running
  std::vector<std::string> gaps{};           // any of which keeps the verdict from being clean

  bool has_unopened_descriptor = false;

  std::size_t shared_buffers = 0;
  std::size_t shared_events = 0;
  std::size_t unopened_exports = 0;
  std::size_t kernels = 0;
  std::size_t kernels_without_arguments = 0;
  std::size_t graphs = 0;
  std::size_t undecided_races = 0;
  std::size_t taken_as_finished = 0;
  std::size_t imports_from_other_hosts = 0;
};

Judgement judge_logs(const std::vector<fs::path>& paths);

// Such as "pid 412" or "rank 1, pid 412".
std::string label_of(const Log& log);

}  // namespace cts::trace
