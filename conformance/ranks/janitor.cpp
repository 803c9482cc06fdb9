#include "ranks/janitor.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ranks/clock.hpp"
#include "ranks/sockets.hpp"

namespace cts {

DriverFiles driver_files() {
  DriverFiles files;
  for (const auto& path : entries_of("/dev/shm")) {
    struct stat status {};
    if (path.filename().string().starts_with("cuda.shm.") && lstat(path.c_str(), &status) == 0)
      files.emplace(path, status.st_ino);
  }
  return files;
}

void remove_driver_files(pid_t pid, const DriverFiles& earlier) {
  for (const auto& file : driver_files()) {
    const auto parts = split(file.first.filename().string(), '.');  // cuda.shm.<uid>.<pid in hex>.<n>
    if (parts.size() == 5 && parts[3] == fmt::format("{:x}", pid) && !earlier.contains(file))
      unlink(file.first.c_str());
  }
}

namespace janitor {
namespace {

constexpr char process_mark = 'P';
constexpr char folder_mark = 'F';

void clear_up(const std::set<std::string>& charges, const DriverFiles& earlier) {
  for (const auto& charge : charges) {
    if (charge.front() == process_mark) kill(-std::stoi(charge.substr(1)), SIGKILL);
  }
  const Deadline patience{0.2};
  for (const auto& charge : charges) {
    std::error_code ignored;
    if (charge.front() == folder_mark) {
      fs::remove_all(charge.substr(1), ignored);
      continue;
    }
    const pid_t pid = std::stoi(charge.substr(1));
    while (kill(pid, 0) == 0 && !patience.passed()) wait_readable({}, 0.002);
    remove_driver_files(pid, earlier);
  }
}

[[noreturn]] void serve(int socket) {
  setsid();  // out of reach of Ctrl-C
  prctl(PR_SET_NAME, "ipc-cts-janitor");
  for (const auto& entry : entries_of("/proc/self/fd")) {
    if (const int number = std::stoi(entry.filename().string()); number != socket) close(number);
  }
  const auto earlier = driver_files();
  std::set<std::string> charges;
  try {
    while (true) {
      const auto order = receive_parcel(socket, 3600);
      if (!order) continue;
      if (order->text.front() == '+') charges.insert(order->text.substr(1));
      if (order->text.front() == '-') charges.erase(order->text.substr(1));
    }
  } catch (const Error&) {
    clear_up(charges, earlier);
  }
  _exit(0);
}

class Janitor {
 public:
  Janitor() {
    Channel channel = make_socket_pair();
    pid_ = checked(fork(), "start a process");
    if (pid_ == 0) {
      channel.writer.close();  // first, since listing the other descriptors takes one
      serve(channel.reader.get());
    }
    socket_ = std::move(channel.writer);
  }
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor() {
    socket_.close();
    waitpid(pid_, nullptr, 0);
  }

  // Losing the janitor loses only a safety net, so a failure is not reported.
  void tell(char sign, char mark, const std::string& subject) const {
    const std::string order = std::string{sign, mark} + subject;
    send(socket_.get(), order.data(), order.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

 private:
  pid_t pid_ = 0;
  Descriptor socket_;
};

const Janitor& instance() {
  static const Janitor janitor;
  return janitor;
}

}  // namespace

void entrust_process(pid_t pid) { instance().tell('+', process_mark, std::to_string(pid)); }
void withdraw_process(pid_t pid) { instance().tell('-', process_mark, std::to_string(pid)); }
void entrust_folder(const fs::path& folder) { instance().tell('+', folder_mark, folder.string()); }
void withdraw_folder(const fs::path& folder) { instance().tell('-', folder_mark, folder.string()); }

}  // namespace janitor
}  // namespace cts
