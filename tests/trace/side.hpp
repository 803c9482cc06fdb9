// An ordinary CUDA program of two processes, as a user might write one. It uses nothing of the suite's.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#define CHECK(call) mistakes::note(static_cast<int>(call), #call)
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(mistakes::driver_function(#name))

namespace mistakes {

inline constexpr std::size_t mib = std::size_t{1} << 20U;
inline constexpr std::size_t size = 4 * mib;

// Prints a failure, and goes on. The process will then exit 3.
void note(int result, const char* call);
void* driver_function(const char* name);

class Side {
 public:
  Side(int socket, bool is_wrong) : wrong(is_wrong), socket_(socket) {}

  const bool wrong;  // or the corrected twin

  template <class Value>
  void send(const Value& value) const {
    send_bytes(&value, sizeof(std::array<Value, 1>), -1);
  }
  template <class Value>
  [[nodiscard]] Value receive() const {
    Value value{};
    receive_bytes(&value, sizeof(std::array<Value, 1>));
    return value;
  }
  void send_descriptor(int descriptor) const;
  [[nodiscard]] void* receive_descriptor() const;

  // Returns when the other has come here too, or has ended.
  void meet() const;
  void await_end() const;

 private:
  void send_bytes(const void* bytes, std::size_t count, int descriptor) const;
  int receive_bytes(void* bytes, std::size_t count) const;

  int socket_;
};

using Role = std::function<void(const Side&)>;

struct Mistake {
  const char* name;
  const char* rule;
  Role owner;
  Role peer = [](const Side& /*side*/) {};
  // That can show it. "single" is also any real GPU, and "gpu" is only that.
  const char* machine = "single";
};

std::vector<Mistake>& all_mistakes();

// A constant of this type adds one.
struct Add {
  Add(const Mistake& mistake) { all_mistakes().push_back(mistake); }
};

int run(const Role& owner, const Role& peer, bool is_wrong);

// Gives the exit code. Change 0 is none, and -1 only prints the rule that each change must break.
int run_generated(unsigned seed, int change);

// One of those in jobs.cpp.
int run_job(const std::string& name);

// Steps that many share. Memory starts as bytes of 1.
void* allocate(std::size_t bytes = size);
void* share(const Side& side, std::size_t bytes = size);
void* open(const Side& side);
void* open(cudaIpcMemHandle_t handle);
cudaEvent_t share_event(const Side& side);
cudaEvent_t open_event(const Side& side);
cudaStream_t new_stream();
void expect_bytes(const void* memory, int value, std::size_t bytes = size, cudaStream_t stream = nullptr);
// With BUSY set, holds the stream up for a while, so that a race on a real GPU is lost.
void keep_busy(cudaStream_t stream);

cudaMemPool_t share_pool(const Side& side);
cudaMemPool_t import_pool(const Side& side);
void* share_from_pool(const Side& side, cudaMemPool_t pool);
void* import_pointer(const Side& side, cudaMemPool_t pool);

using Physical = CUmemGenericAllocationHandle;
CUmemAllocationProp shareable_properties(int gpu = 0);
Physical create_physical();
void send_physical(const Side& side, Physical physical);
Physical import_physical(const Side& side);
CUdeviceptr reserve(std::size_t bytes = size);
CUresult grant(CUdeviceptr address, CUmemAccess_flags access = CU_MEM_ACCESS_FLAGS_PROT_READWRITE, int gpu = 0);
CUdeviceptr map(Physical physical);
void unmap(CUdeviceptr address);

inline char* pointer(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// In kernels.cu. They take `size` bytes.
void fill_with_kernel(void* memory, int value, cudaStream_t stream);
void copy_with_kernel(void* to, const void* from, cudaStream_t stream);
void spin(cudaStream_t stream);
void set_flag(void* flag, cudaStream_t stream);
void await_flag(void* flag, cudaStream_t stream);

}  // namespace mistakes
