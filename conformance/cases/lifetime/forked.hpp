#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>

#include "kit/memory.hpp"

namespace cts {

// A forked copy of this rank. It reports as the rank, and never outlives it.
class Child {
 public:
  explicit Child(const std::function<void()>& body) : pid_(CTS_TRY(fork())) {
    if (pid_ < 0) this_rank().give_up("cannot fork");
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    _exit(0);
  }

  [[nodiscard]] std::string wait() const {
    int status = 0;
    CTS_TRY(waitpid(pid_, &status, 0));
    return WIFEXITED(status) ? "exit " + std::to_string(WEXITSTATUS(status))
                             : "signal " + std::to_string(WTERMSIG(status));
  }

 private:
  pid_t pid_;
};

}  // namespace cts
