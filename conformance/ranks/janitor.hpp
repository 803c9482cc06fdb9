// Clears up after the supervisor if it is killed, and after the driver in any case.
#pragma once

#include <sys/types.h>

#include <set>

#include "base/files.hpp"
#include "terms/descriptor.hpp"

namespace cts {

// Files that the driver has made in /dev/shm. It leaves one for each process that exports an event.
// The inode tells a new file from an old one of the same name, as first processes of PID namespaces make them.
using DriverFiles = std::set<std::pair<fs::path, ino_t>>;
DriverFiles driver_files();

// Removes the files that the driver made for the process that knew itself as `pid`, sparing those in `earlier`.
void remove_driver_files(pid_t pid, const DriverFiles& earlier);

// A helper process that wakes when the supervisor is gone, and removes whatever is still entrusted to it.
namespace janitor {

void entrust_process(pid_t pid);
void withdraw_process(pid_t pid);
void entrust_folder(const fs::path& folder);
void withdraw_folder(const fs::path& folder);

}  // namespace janitor

// A scratch folder that is removed even if the supervisor is killed.
class GuardedFolder : public ScratchFolder {
 public:
  explicit GuardedFolder(const fs::path& path = new_name()) : ScratchFolder(entrusted(path)) {}
  GuardedFolder(const GuardedFolder&) = delete;
  GuardedFolder& operator=(const GuardedFolder&) = delete;
  ~GuardedFolder() {
    std::error_code ignored;
    fs::remove_all(path(), ignored);
    janitor::withdraw_folder(path());
  }

 private:
  // Before the folder exists, so that it is never unguarded.
  static fs::path entrusted(const fs::path& path) {
    janitor::entrust_folder(path);
    return path;
  }
};

}  // namespace cts
