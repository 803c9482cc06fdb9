// Reads the logs of one host side by side, in the order of their times.
#pragma once

#include "features/trace/judge/log.hpp"

namespace cts::trace {

class MergedReader {
 public:
  virtual ~MergedReader() = default;
  virtual void add(std::size_t log, const Record& record) = 0;
  // A process lets go of its imports, and then its own objects end.
  virtual void leave(std::size_t log, Time time) = 0;
  virtual void end(std::size_t log, Time time) = 0;
  // Some log has no copies, launches or waits from here on.
  virtual void stop_judging_work() = 0;
};

// Of those in `logs` whose indices are in `host`.
void merge_logs(std::vector<Log>& logs, const std::vector<std::size_t>& host, MergedReader& reader);

}  // namespace cts::trace
