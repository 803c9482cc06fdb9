#include "features/trace/judge/merging.hpp"

#include <algorithm>
#include <map>
#include <queue>

namespace cts::trace {
namespace {

constexpr Time never = UINT64_MAX;

// A process that is killed, or calls _exit, ends at a time that is known only roughly. So that the doubt blames nobody,
// it lets go of its imports as early as it may have, and its exports last as long as they may have.
enum class Stage { records, leaves, ends };

struct Cursor {
  RecordReader reader;
  Record record{};
  Stage stage = Stage::records;
};

class Merger {
 public:
  Merger(std::vector<Log>& all, const std::vector<std::size_t>& logs, MergedReader& reader)
      : logs_(all), reader_(reader) {
    find_limits(logs);
    for (const std::size_t log : logs) {
      cursors_.emplace(log, Cursor{{logs_[log].path, logs_[log].sound_bytes}});
      if (const Time time = advance(log); time != never) queue_.emplace(time, log);
    }
  }

  void merge() {
    while (!queue_.empty() && queue_.top().first <= end_) {
      auto [time, log] = queue_.top();
      queue_.pop();
      const Time limit = std::min(end_, queue_.empty() ? never : queue_.top().first);
      for (Cursor& cursor = cursors_.at(log); time <= limit && time != never; time = advance(log, cursor)) {
        if (time >= work_ends_) reader_.stop_judging_work();
        if (cursor.stage == Stage::records) reader_.add(log, cursor.record);
        if (cursor.stage == Stage::leaves) reader_.leave(log, time);
        if (cursor.stage == Stage::ends) reader_.end(log, time);
      }
      if (time != never) queue_.emplace(time, log);
    }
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
  MergedReader& reader_;
  std::map<std::size_t, Cursor> cursors_;
  std::priority_queue<std::pair<Time, std::size_t>, std::vector<std::pair<Time, std::size_t>>, std::greater<>> queue_;
  Time end_ = never - 1;
  Time work_ends_ = never;
};

}  // namespace

void merge_logs(std::vector<Log>& logs, const std::vector<std::size_t>& host, MergedReader& reader) {
  Merger{logs, host, reader}.merge();
}

}  // namespace cts::trace
