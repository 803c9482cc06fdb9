// What the programs in C++ share: their data, and two processes that can exchange bytes.
#pragma once

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int words = 1 << 20;
constexpr std::size_t bytes = words * sizeof(int);
constexpr int turns = 6;

// SIGALRM's default action also ends a process whose kernel waits for the other for ever.
constexpr unsigned deadline_seconds = 15;

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("FAILED: %s\n", what);
  std::fflush(stdout);
  _exit(1);
}

// Every library here gives 0 for success.
#define MUST(call) require((call) == 0, #call)

inline std::vector<int> pattern(int key) {
  std::vector<int> data(words);
  std::iota(data.begin(), data.end(), key * words);
  return data;
}

inline int* allocate() {
  int* buffer = nullptr;
  MUST(cudaMalloc(&buffer, bytes));
  return buffer;
}

inline void fill(int* buffer, int key) {
  MUST(cudaMemcpy(buffer, pattern(key).data(), bytes, cudaMemcpyHostToDevice));
  MUST(cudaDeviceSynchronize());
}

inline void check(const int* buffer, const std::vector<int>& wanted) {
  std::vector<int> seen(words);
  MUST(cudaMemcpy(seen.data(), buffer, bytes, cudaMemcpyDeviceToHost));
  require(seen == wanted, "wrong data");
}

struct Rank {
  int number;
  int socket;

  // Gives the other's value.
  template <class Value>
  Value exchange(Value value) const {
    require(send(socket, &value, sizeof value, 0) == sizeof value, "sending to the other rank");
    require(recv(socket, &value, sizeof value, MSG_WAITALL) == sizeof value, "receiving from the other rank");
    return value;
  }

  // Gives rank 0's value.
  template <class Value>
  Value of_first(Value value) const {
    const Value others = exchange(value);
    return number == 0 ? value : others;
  }
};

// The first rank that fails ends the other.
inline int run_two_ranks(void (*play)(Rank)) {
  int sockets[2];
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
  pid_t children[2];
  for (int number = 0; number < 2; ++number) {
    children[number] = fork();
    require(children[number] >= 0, "fork");
    if (children[number] != 0) continue;
    alarm(deadline_seconds);
    MUST(cudaSetDevice(0));
    const Rank rank{number, sockets[number]};
    play(rank);
    rank.exchange(true);  // The other may still have this one's memory open.
    std::exit(0);
  }
  for (int left = 2; left > 0; --left) {
    int status = 0;
    const pid_t ended = wait(&status);
    if (status == 0) continue;
    if (left == 2) kill(children[ended == children[0] ? 1 : 0], SIGKILL);
    if (WIFSIGNALED(status)) std::printf("FAILED: a rank got signal %d\n", WTERMSIG(status));
    return 1;
  }
  return 0;
}
