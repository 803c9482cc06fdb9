#include "trace/side.hpp"

namespace mistakes {
namespace {

constexpr long long longest_wait = 400'000'000;  // cycles, a fifth of a second or so

__global__ void fill(char* memory, int value) { memory[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void copy(char* to, const char* from) {
  to[blockIdx.x * blockDim.x + threadIdx.x] = from[blockIdx.x * blockDim.x + threadIdx.x];
}

__global__ void pass_time(int* done) {
  for (const long long began = clock64(); clock64() - began < longest_wait;) {
  }
  *done = 1;
}

__global__ void raise_flag(int* flag) { atomicExch_system(flag, 2); }

__global__ void wait_for_flag(int* flag) {
  for (const long long began = clock64(); atomicAdd_system(flag, 0) != 2 && clock64() - began < 20 * longest_wait;) {
  }
}

}  // namespace

void fill_with_kernel(void* memory, int value, cudaStream_t stream) {
  fill<<<size / 256, 256, 0, stream>>>(static_cast<char*>(memory), value);
}

void copy_with_kernel(void* to, const void* from, cudaStream_t stream) {
  copy<<<size / 256, 256, 0, stream>>>(static_cast<char*>(to), static_cast<const char*>(from));
}

void spin(cudaStream_t stream) {
  int* done = nullptr;
  CHECK(cudaMalloc(&done, sizeof *done));
  pass_time<<<1, 1, 0, stream>>>(done);
}

void set_flag(void* flag, cudaStream_t stream) { raise_flag<<<1, 1, 0, stream>>>(static_cast<int*>(flag)); }
void await_flag(void* flag, cudaStream_t stream) { wait_for_flag<<<1, 1, 0, stream>>>(static_cast<int*>(flag)); }

}  // namespace mistakes
