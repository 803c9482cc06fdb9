// Reads the logs of each host side by side, in the order of their times.
#include "features/trace/judge/judgement.hpp"

#include <queue>

#include "base/text.hpp"
#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

constexpr Time never = UINT64_MAX;

std::string loss_in_words(const capture::Progress& progress) {
  constexpr int cupti_is_in_use = 39;
  const auto detail = static_cast<int>(progress.loss_detail.value());
  switch (capture::Loss{progress.loss.value()}) {
    case capture::Loss::size_limit: return "its log is full. Raise --max-size";
    case capture::Loss::no_disk_space: return "its log could not grow: " + system_message(detail);
    case capture::Loss::cupti_detached: return "something in the program, such as a profiler, shut CUPTI down";
    case capture::Loss::cupti_refused:
      if (detail == cupti_is_in_use) return "another tool, such as a profiler, holds CUPTI. Run without it";
      return fmt::format("CUPTI refused with error {}, as it does with an older driver or confidential computing",
                         detail);
    default: return "it ran out of memory";
  }
}

void add_gaps_of(const Log& log, std::vector<std::string>& gaps) {
  if (!log.damage.empty()) gaps.push_back(fmt::format("{} {}.", log.path.string(), log.damage));
  if (log.progress.loss.is_set()) {
    gaps.push_back(fmt::format("Not every call of {} is recorded: {}.", label_of(log), loss_in_words(log.progress)));
  } else if (log.progress.work_stopped_at.is_set()) {
    gaps.push_back(fmt::format(
        "The log of {} was nearly full after {:.1f} s. From then on it has no copies, launches "
        "or waits. Raise --max-size.",
        label_of(log), static_cast<double>(time_of(log.progress.work_stopped_at) - log.identity.started) / 1e9));
  }
  if (log.is_running) gaps.push_back(fmt::format("The process with {} is still running.", label_of(log)));
}

// A process that is killed, or calls _exit, ends at a time that is known only roughly. So that the doubt blames nobody,
// it lets go of its imports as early as it may have, and its exports last as long as they may have.
enum class Stage { records, leaves, ends };

struct Cursor {
  RecordReader reader;
  Record record{};
  Stage stage = Stage::records;
};

class HostJudge {
 public:
  HostJudge(Judgement& judgement, const std::vector<std::size_t>& logs, bool has_other_hosts)
      : logs_(judgement.logs), linker_(judgement, has_other_hosts) {
    find_limits(logs);
    for (const std::size_t log : logs) {
      cursors_.emplace(log, Cursor{{logs_[log].path, logs_[log].sound_bytes}});
      if (const Time time = advance(log); time != never) queue_.emplace(time, log);
    }
  }

  void judge() {
    while (!queue_.empty() && queue_.top().first <= end_) {
      auto [time, log] = queue_.top();
      queue_.pop();
      const Time limit = std::min(end_, queue_.empty() ? never : queue_.top().first);
      for (Cursor& cursor = cursors_.at(log); time <= limit && time != never; time = advance(log, cursor)) {
        if (time >= work_ends_) linker_.stop_judging_work();
        if (cursor.stage == Stage::records) linker_.add(log, cursor.record);
        if (cursor.stage == Stage::leaves) linker_.leave(log, time);
        if (cursor.stage == Stage::ends) linker_.end(log, time);
      }
      if (time != never) queue_.emplace(time, log);
    }
    linker_.conclude();
  }

 private:
  // What follows a cut in one log could be made legal by what is missing from it, so all stop there.
  void find_limits(const std::vector<std::size_t>& logs) {
    Time latest = 0;
    for (const std::size_t log : logs) latest = std::max(latest, logs_[log].last_time);
    for (const std::size_t index : logs) {
      Log& log = logs_[index];
      if (log.is_running) {
        log = read_log(log.path);  // It now has all up to the latest time of any other.
        log.is_running = true;
        end_ = std::min(end_, latest);
      }
      if (log.is_cut()) end_ = std::min(end_, log.last_time);
      if (log.progress.work_stopped_at.is_set())
        work_ends_ = std::min(work_ends_, time_of(log.progress.work_stopped_at));
    }
  }

  Time advance(std::size_t log) { return advance(log, cursors_.at(log)); }

  // Gives the time of what comes next.
  Time advance(std::size_t index, Cursor& cursor) {
    const Log& log = logs_[index];
    if (cursor.stage == Stage::records && cursor.reader.next(cursor.record)) return cursor.record.head.time;
    if (cursor.stage == Stage::ends || log.is_running || log.is_cut()) return never;
    const capture::Progress& progress = log.progress;
    const Time last =
        std::max(log.last_time, time_of(progress.exited_at.is_set() ? progress.exited_at : progress.seen_alive));
    cursor.stage = cursor.stage == Stage::records ? Stage::leaves : Stage::ends;
    if (cursor.stage == Stage::leaves || progress.exited_at.is_set()) return last;
    return progress.seen_dead.is_set() ? std::max(last, time_of(progress.seen_dead)) : never;
  }

  std::vector<Log>& logs_;
  Linker linker_;
  std::map<std::size_t, Cursor> cursors_;
  std::priority_queue<std::pair<Time, std::size_t>, std::vector<std::pair<Time, std::size_t>>, std::greater<>> queue_;
  Time end_ = never - 1;
  Time work_ends_ = never;
};

}  // namespace

std::string id_of(CallRule rule) {
  std::string id = name_of(rule);
  return id.find('.') != std::string::npos ? id : id.replace(id.find('_'), 1, ".");
}

std::string label_of(const Log& log) {
  const std::string pid = fmt::format("pid {}", log.identity.pid);
  return log.identity.rank < 0 ? pid : fmt::format("rank {}, {}", log.identity.rank, pid);
}

Judgement judge_logs(const std::vector<fs::path>& paths) {
  Judgement judgement;
  for (const fs::path& path : paths) judgement.logs.push_back(read_log(path));
  std::ranges::stable_sort(judgement.logs, {}, [](const Log& log) { return log.identity.started; });
  std::map<Word, std::vector<std::size_t>> hosts;
  for (std::size_t index = 0; index < judgement.logs.size(); ++index) {
    const Log& log = judgement.logs[index];
    add_gaps_of(log, judgement.gaps);
    if (log.calls > 0) hosts[log.identity.clock].push_back(index);
  }
  for (const auto& [clock, logs] : hosts) HostJudge{judgement, logs, hosts.size() > 1}.judge();
  return judgement;
}

}  // namespace cts::trace
