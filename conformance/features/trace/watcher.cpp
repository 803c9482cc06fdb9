#include "features/trace/watcher.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace cts::trace {
namespace {

using capture::LogHeader;

Time monotonic_time() { return static_cast<Time>(monotonic_seconds() * 1e9); }

std::optional<LogHeader> header_of(const Descriptor& file) {
  LogHeader header;
  return pread(file.get(), &header, sizeof header, 0) == sizeof header ? std::optional{header} : std::nullopt;
}

// A context maps the driver's UVM device, and by then the capture has mapped its log if it is ever going to. A forked
// child inherits the device and the capture, but not the log.
bool uses_cuda_untraced(const fs::path& process) {
  constexpr unsigned forked_without_exec = 0x40;
  const std::string maps = try_read(process / "maps", mebibyte).value_or("");
  const auto has = [&](const char* part) { return maps.find(part) != std::string::npos; };
  if (!has("[stack]") || !has("/dev/nvidia-uvm") || has(capture::log_extension)) return false;
  const std::string status = try_read(process / "stat").value_or(")");
  const auto fields = split(status.substr(status.rfind(')') + 1), ' ');
  return !has("libipc-cts-trace.so") || (fields.size() > 7 && (std::stoul(fields[7]) & forked_without_exec) == 0);
}

}  // namespace

void Watcher::adopt_new_logs() {
  struct stat own_namespace {};
  stat("/proc/self/ns/pid", &own_namespace);
  for (const fs::path& path : entries_of(folder_)) {
    if (!path.filename().string().starts_with(prefix_) || path.extension() != capture::log_extension) continue;
    if (!adopted_.insert(path.filename()).second) continue;
    Descriptor file{open(path.c_str(), O_RDWR | O_CLOEXEC)};
    const auto header = header_of(file);
    if (header && header->identity.pid_namespace == own_namespace.st_ino)
      watched_.push_back({std::move(file), header->identity.pid});
  }
}

// The link to its program goes before any of its files is closed, which is the earliest that another process could
// learn of its end. The lock may go much later, and on some kernels is never held. So either answer takes both.
bool Watcher::has_ended(Watched& log) {
  const Time before = monotonic_time();
  std::error_code gone;
  const bool has_program = !fs::read_symlink(fmt::format("/proc/{}/exe", log.pid), gone).empty();
  const bool is_unlocked = flock(log.file.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  if (has_program && !is_unlocked) log.seen_alive = before;
  if (gone != std::errc::no_such_file_or_directory || !is_unlocked) return false;
  const std::array ends{log.seen_alive == 0 ? capture::Checked{} : capture::Checked::of(log.seen_alive / 1000),
                        capture::Checked::of(monotonic_time() / 1000 + 1)};
  constexpr off_t place = offsetof(LogHeader, progress) + offsetof(capture::Progress, seen_alive);
  const auto header = header_of(log.file);
  // A log is whole without either of these.
  [[maybe_unused]] const bool is_tidy =
      header && pwrite(log.file.get(), &ends, sizeof ends, place) > 0 &&
      ftruncate(log.file.get(), static_cast<off_t>(header->progress.used.value())) == 0;
  return true;
}

bool Watcher::look_at_logs() {
  adopt_new_logs();
  for (Watched& log : watched_) {
    if (has_ended(log)) log.file.close();
  }
  std::erase_if(watched_, [](const Watched& log) { return !log.file.is_open(); });
  return !watched_.empty();
}

std::size_t Watcher::descendants() const {
  const std::string variable = fmt::format("{}={}", capture::command_variable, prefix_);
  return static_cast<std::size_t>(std::ranges::count_if(entries_of("/proc"), [&](const fs::path& process) {
    return try_read(process / "environ", mebibyte / 4).value_or("").find(variable) != std::string::npos;
  }));
}

void Watcher::look_for_untraced(pid_t root) {
  for (std::vector<std::string> left{std::to_string(root)}; !left.empty();) {
    const fs::path process = "/proc/" + left.back();
    left.pop_back();
    for (const fs::path& thread : entries_of(process / "task")) {
      const std::string children = try_read(thread / "children").value_or("");
      for (const std::string_view child : words_of(children)) left.emplace_back(child);
    }
    const int pid = std::stoi(process.filename());
    const auto is_its = [&](const Watched& log) { return log.pid == static_cast<Word>(pid); };
    if (untraced_.contains(pid) || std::ranges::any_of(watched_, is_its)) continue;
    if (uses_cuda_untraced(process)) untraced_.insert(pid);
  }
}

}  // namespace cts::trace
