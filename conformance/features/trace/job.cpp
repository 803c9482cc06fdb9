#include "features/trace/job.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/sockets.hpp"
#include "base/system_calls.hpp"
#include "base/text.hpp"

namespace cts::trace {
namespace {

// Blocks the signals that are passed on, and SIGCHLD.
class HeldSignals {
 public:
  HeldSignals() : on_child_(std::signal(SIGCHLD, SIG_DFL)) {
    sigemptyset(&held_);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
      sigaddset(&held_, number);
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    while (next(0)) {
    }
    restore();
  }

  [[nodiscard]] std::optional<siginfo_t> next(Time patience) const {
    siginfo_t info{};
    const timespec limit{0, static_cast<long>(patience)};
    return sigtimedwait(&held_, &info, &limit) > 0 ? std::optional{info} : std::nullopt;
  }

  void restore() const {
    std::signal(SIGCHLD, on_child_);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  void (*on_child_)(int);
  sigset_t held_{};
  sigset_t before_{};
};

pid_t start(Command command, const HeldSignals& signals) {
  std::vector<char*> words(command.words.size() + 1, nullptr);
  std::ranges::transform(command.words, words.begin(), [](std::string& word) { return word.data(); });
  Channel report = make_socket_pair();
  const pid_t pid = checked(fork(), "start a process");
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // which is the one signal that cannot be passed on
    signals.restore();
    for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
    for (const int descriptor : command.inherited) fcntl(descriptor, F_SETFD, 0);
    execvp(words.front(), words.data());
    const int error = errno;
    _exit(write(report.writer.get(), &error, sizeof error) < 0 ? 126 : 127);
  }
  report.writer.close();
  int error = 0;
  if (read(report.reader.get(), &error, sizeof error) <= 0) return pid;
  waitpid(pid, nullptr, 0);
  fail("cannot run {}: {}", command.words.front(), system_message(error));
}

}  // namespace

int run_job(const Command& command, Watcher& watcher) {
  constexpr int looks_between_searches = 25;
  constexpr double seconds_for_stragglers = 3;
  const HeldSignals signals;
  const pid_t pid = start(command, signals);
  int status = 0;
  for (int look = 1; checked(waitpid(pid, &status, WNOHANG), "wait for the command") == 0; ++look) {
    watcher.look_at_logs();
    if (look % looks_between_searches == 0) watcher.look_for_untraced(pid);
    // The terminal sends its own to the whole group, but a hang-up only to the session's leader.
    const auto signal = signals.next(Watcher::pause);
    if (signal && signal->si_signo != SIGCHLD && (signal->si_code != SI_KERNEL || signal->si_signo == SIGHUP))
      kill(pid, signal->si_signo);
  }
  for (const Deadline deadline{seconds_for_stragglers};
       (watcher.look_at_logs() || watcher.descendants() > 0) && !deadline.passed();)
    static_cast<void>(signals.next(Watcher::pause));
  watcher.look_at_logs();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// A child asks, since a filter may kill it. With no such descriptors, the kernel itself says EBADF.
bool lacks_pidfd_getfd() {
  if (!contains(split(try_read("/proc/self/status").value_or(""), '\n'), "Seccomp:\t2")) return false;
  const HeldSignals signals;
  const pid_t pid = checked(fork(), "start a process");
  if (pid == 0)
    _exit(prctl(PR_SET_DUMPABLE, 0) == 0 && syscall(SYS_pidfd_getfd, -1, -1, 0) < 0 && errno == EPERM ? 1 : 0);
  int status = 0;
  return waitpid(pid, &status, 0) == pid && status != 0;
}

}  // namespace cts::trace
