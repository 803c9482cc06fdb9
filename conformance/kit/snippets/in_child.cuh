#pragma once
#include <sys/wait.h>

// Takes the steps in a forked child, and ends this process too if they fail.
template <class Steps>
void in_child(Steps steps) {
  int status = -1;
  if (fork() == 0) steps(), _exit(0);
  if (wait(&status) < 0 || status != 0) _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 2);
}
