#pragma once
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

void require(bool succeeded) {
  if (!succeeded) perror("could not run: cannot isolate the process"), _exit(2);
}
// An ordinary user may create the other kinds of namespace only inside a user namespace.
void enter_namespaces(int flags, const char* file_system = nullptr, const char* mounted_at = nullptr) {
  const unsigned user = geteuid(), group = getegid();
  require(unshare(flags |= user == 0 ? 0 : CLONE_NEWUSER) == 0);
  if (flags & CLONE_NEWUSER) {
    require(dprintf(open("/proc/self/setgroups", O_WRONLY), "deny") > 0);
    require(dprintf(open("/proc/self/uid_map", O_WRONLY), "%u %u 1", user, user) > 0);
    require(dprintf(open("/proc/self/gid_map", O_WRONLY), "%u %u 1", group, group) > 0);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  if ((flags & CLONE_NEWPID) && fork() != 0) _exit(wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 2);
  if (file_system == nullptr) return;
  require(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0);
  require(mount(file_system, mounted_at, file_system, MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0);
}
