// How far a run has got: a bar on a terminal, a line now and then in a log, or with --verbose a line for each case.
#pragma once

#include "base/clock.hpp"
#include "results/report/terminal.hpp"

namespace cts {

class RunProgress {
 public:
  explicit RunProgress(std::size_t total) : total_(total) {}

  void begin(std::size_t done, const std::string& id);
  void end(std::size_t done, const CaseResult& result);

 private:
  std::size_t total_;
  std::size_t run_here_ = 0;  // A run that is resumed did the others earlier.
  std::size_t not_green_ = 0;
  double began_ = monotonic_seconds();
  double last_logged_ = began_;
  std::optional<ProgressLine> bar_;
};

}  // namespace cts
