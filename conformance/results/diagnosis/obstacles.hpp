// The differences between two processes that are known to break their sharing, and what mends each. `pair` and `trace`
// both give these.
#pragma once

#include "base/json.hpp"

namespace cts {

CTS_ENUM(Obstacle, private_shm, other_user, no_common_gpu, unknown, equal_pids, seccomp);

struct Advice {
  Obstacle obstacle;
  std::string cause;
  std::string docker{};
  std::string kubernetes{};
  std::string slurm{};
  bool is_caution = false;  // It explains no failure of this run, and may yet break the user's programs.

  // A line for each way of starting them.
  [[nodiscard]] std::string remedy() const;
};

void to_json(Json& out, const Advice& advice);

// `both` is what the two are called, and `gpu` the UUID of the exporter's.
Advice advice_on(Obstacle obstacle, const std::string& both, const std::string& gpu);

}  // namespace cts
