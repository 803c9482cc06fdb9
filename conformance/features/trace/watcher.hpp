// Sees what a traced process cannot log itself: that it was killed, or that it runs without the capture.
#pragma once

#include <map>
#include <set>

#include "features/trace/judge/log.hpp"

namespace cts::trace {

class Watcher {
 public:
  static constexpr Time pause = 10'000'000;

  // Only the logs whose names start so are its own.
  Watcher(fs::path logs, std::string prefix) : folder_(std::move(logs)), prefix_(std::move(prefix)) {}

  // Gives whether any of its processes is alive. It is to be called after every pause.
  bool look_at_logs();
  void look_for_untraced(pid_t root);
  // The processes that have the command's variables, and so may yet start CUDA.
  [[nodiscard]] std::size_t descendants() const;

  [[nodiscard]] std::vector<std::string> log_names() const { return {adopted_.begin(), adopted_.end()}; }
  [[nodiscard]] std::vector<int> untraced_pids() const { return {untraced_.begin(), untraced_.end()}; }

 private:
  struct Watched {
    Descriptor file;
    Word pid = 0;
    Time seen_alive = 0;
  };

  void adopt_new_logs();
  // Gives whether it has ended, and then says so in its log.
  static bool has_ended(Watched& log);

  fs::path folder_;
  std::string prefix_;
  std::set<std::string> adopted_;
  std::vector<Watched> watched_;
  std::set<int> untraced_;
};

}  // namespace cts::trace
