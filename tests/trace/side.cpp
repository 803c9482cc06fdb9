#include "trace/side.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace mistakes {
namespace {

int exit_code = 0;

pid_t start(const Role& role, int socket, int others, bool is_wrong) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  close(others);
  role(Side{socket, is_wrong});
  std::exit(exit_code);
}

}  // namespace

void note(int result, const char* call) {
  if (result == 0) return;
  if (exit_code == 0) std::printf("program: %s from %s\n", cudaGetErrorName(static_cast<cudaError_t>(result)), call);
  std::fflush(stdout);
  exit_code = 3;
}

void* driver_function(const char* name) {
  void* function = nullptr;
  CHECK(cudaFree(nullptr));
#if CUDART_VERSION >= 12050
  CHECK(cudaGetDriverEntryPointByVersion(name, &function, 12010, cudaEnableDefault, nullptr));
#else
  CHECK(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
  return function;
}

void Side::send_bytes(const void* bytes, std::size_t count, int descriptor) const {
  iovec data{const_cast<void*>(bytes), count};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  const msghdr message{nullptr, 0, &data, 1, control.data(), descriptor < 0 ? 0 : control.size(), 0};
  if (cmsghdr* part = CMSG_FIRSTHDR(&message)) {
    *part = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(part), &descriptor, sizeof descriptor);
  }
  sendmsg(socket_, &message, MSG_NOSIGNAL);
}

int Side::receive_bytes(void* bytes, std::size_t count) const {
  iovec data{bytes, count};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &data, 1, control.data(), control.size(), 0};
  int descriptor = -1;
  if (recvmsg(socket_, &message, 0) > 0 && CMSG_FIRSTHDR(&message) != nullptr)
    std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptor);
  return descriptor;
}

void Side::send_descriptor(int descriptor) const {
  send_bytes("", 1, descriptor);
  close(descriptor);
}

void* Side::receive_descriptor() const {
  char ignored = 0;
  return pointer(static_cast<CUdeviceptr>(receive_bytes(&ignored, 1)));
}

void Side::meet() const {
  send('m');
  static_cast<void>(receive<char>());
}

void Side::await_end() const {
  for (char ignored = 0; read(socket_, &ignored, 1) > 0;) {
  }
}

std::vector<Mistake>& all_mistakes() {
  static std::vector<Mistake> all;
  return all;
}

int run(const Role& owner, const Role& peer, bool is_wrong) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data());
  const std::array pids{start(owner, ends[0], ends[1], is_wrong), start(peer, ends[1], ends[0], is_wrong)};
  for (const int end : ends) close(end);
  int worst = 0;
  for (const pid_t pid : pids) {
    int status = 0;
    waitpid(pid, &status, 0);
    if (WIFSIGNALED(status)) std::printf("program: %s\n", strsignal(WTERMSIG(status)));
    worst = std::max(worst, WIFEXITED(status) ? WEXITSTATUS(status) : 4);
  }
  return worst;
}

void expect_bytes(const void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  std::string seen(bytes, '\0');
  CHECK(cudaMemcpyAsync(seen.data(), memory, bytes, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaStreamSynchronize(stream));
  if (exit_code != 0 || seen == std::string(bytes, static_cast<char>(value))) return;
  std::puts("program: wrong data");
  exit_code = 3;
}

}  // namespace mistakes
