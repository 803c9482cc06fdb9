// Correct programs, for replays and for blame.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "kit/snippets/enter_namespaces.cuh"
#include "trace/side.hpp"

namespace mistakes {
namespace {

// One process copies from every GPU to every other, again and again.
void copy_between_gpus(bool is_direct) {
  int gpus = 0;
  CHECK(cudaGetDeviceCount(&gpus));
  std::vector<void*> buffers;
  std::vector<cudaStream_t> streams;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    CHECK(cudaSetDevice(gpu));
    buffers.push_back(allocate(2 * mib));
    streams.push_back(new_stream());
    for (int peer = 0, can = 0; peer < gpus; ++peer) {
      if (peer != gpu) CHECK(cudaDeviceCanAccessPeer(&can, gpu, peer));
      // Programs do it twice, and ignore the second answer.
      for (int time = 0; peer != gpu && can != 0 && is_direct && time < 2; ++time) cudaDeviceEnablePeerAccess(peer, 0);
    }
  }
  for (int turn = 0; turn < 200 * gpus * gpus; ++turn) {
    const auto from = static_cast<std::size_t>(turn % gpus);
    const auto to = static_cast<std::size_t>(turn / gpus % gpus);
    if (from == to) continue;
    CHECK(cudaMemcpyPeerAsync(buffers[to], static_cast<int>(to), buffers[from], static_cast<int>(from), 70'001,
                              streams[from]));
    CHECK(cudaStreamSynchronize(streams[from]));
  }
}

// The peer writes blocks all over a buffer that is larger than a simulated replay takes.
int write_into_a_cache() {
  constexpr std::size_t bytes = 1500 * mib;
  const auto own = [](const Side& side) {
    void* memory = nullptr;
    cudaIpcMemHandle_t handle{};
    CHECK(cudaMalloc(&memory, bytes));
    CHECK(cudaIpcGetMemHandle(&handle, memory));
    side.send(handle);
    side.await_end();
  };
  const auto write = [](const Side& side) {
    char* cache = static_cast<char*>(open(side));
    void* pinned = nullptr;
    CHECK(cudaHostAlloc(&pinned, 4096, cudaHostAllocDefault));
    for (std::size_t block = 0; block < 10'000; ++block) {
      CHECK(cudaMemcpyAsync(cache + block * 4096 * 37, pinned, 4096, cudaMemcpyHostToDevice, nullptr));
      CHECK(cudaStreamSynchronize(nullptr));
    }
    CHECK(cudaIpcCloseMemHandle(cache));
  };
  return run(own, write, false);
}

// Memory and an event are shared, by processes that differ in that way.
int share_apart(const std::string& difference) {
  const auto isolate = [&](bool is_owner) {
    if (difference == "pids") enter_namespaces(CLONE_NEWPID | CLONE_NEWNS, "proc", "/proc");
    if (difference == "shm" && !is_owner) enter_namespaces(CLONE_NEWNS, "tmpfs", "/dev/shm");
    if (difference == "user" && !is_owner)
      require(setgid(65534) == 0 && setuid(65534) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
    if (difference == "gpus") setenv("CUDA_VISIBLE_DEVICES", is_owner ? "0" : "1", 1);
  };
  const auto own = [&](const Side& side) {
    isolate(true);
    share(side);
    share_event(side);
    side.meet();
  };
  const auto use = [&](const Side& side) {
    isolate(false);
    if (void* memory = open(side)) CHECK(cudaIpcCloseMemHandle(memory));
    if (cudaEvent_t event = open_event(side)) CHECK(cudaEventDestroy(event));
    side.meet();
  };
  // The driver names its file after the process's number, which a container's first process has too.
  if (difference == "pids") enter_namespaces(CLONE_NEWNS, "tmpfs", "/dev/shm");
  return run(own, use, false);
}

// The peer takes the descriptor as PyTorch and UCX do.
int take_a_descriptor() {
  const auto own = [](const Side& side) {
    int descriptor = -1;
    CHECK(DRIVER(cuMemExportToShareableHandle)(&descriptor, create_physical(), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                               0));
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    side.send(std::array{getpid(), descriptor});
    side.await_end();
  };
  const auto take = [](const Side& side) {
    const auto [pid, number] = side.receive<std::array<int, 2>>();
    const long descriptor = syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, pid, 0), number, 0);
    Physical physical = 0;
    allocate();
    CHECK(DRIVER(cuMemImportFromShareableHandle)(&physical, pointer(static_cast<CUdeviceptr>(descriptor)),
                                                 CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  };
  return run(own, take, false);
}

// The second of two small buffers is freed, and another takes its place.
void reuse_an_address(const Side& /*side*/) {
  cudaIpcMemHandle_t handle{};
  allocate(4096);
  for (int time = 0; time < 2; ++time) {
    void* memory = allocate(4096);
    CHECK(cudaIpcGetMemHandle(&handle, memory));
    CHECK(cudaFree(memory));
  }
}

}  // namespace

int run_job(const std::string& name) {
  const auto idle = [](const Side& /*side*/) {};
  if (name.starts_with("apart_")) return share_apart(name.substr(name.find('_') + 1));
  if (name.ends_with("_copies"))
    return run([&](const Side& /*side*/) { copy_between_gpus(name == "direct_copies"); }, idle, false);
  if (name == "reused_address") return run(reuse_an_address, idle, false);
  return name == "cache" ? write_into_a_cache() : name == "taken_descriptor" ? take_a_descriptor() : 64;
}

}  // namespace mistakes
