#include "features/trace/judge/judgement.hpp"

#include "base/text.hpp"
#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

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
  for (const auto& [clock, logs] : hosts) {
    Linker linker{judgement, hosts.size() > 1};
    merge_logs(judgement.logs, logs, linker);
    linker.conclude();
  }
  return judgement;
}

}  // namespace cts::trace
