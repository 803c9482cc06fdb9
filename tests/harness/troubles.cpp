// A preloaded layer with one trouble, which TEST_TROUBLE names.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <string>

#define NEXT(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

bool is_a_rank() {
  std::ifstream words{"/proc/self/cmdline"};
  std::string word;
  std::getline(std::getline(words, word, '\0'), word, '\0');
  return word == "play";
}

bool has(const std::string& trouble) { return trouble == std::getenv("TEST_TROUBLE"); }

// After the probe, another tenant has taken all of GPU 1.
bool is_full() {
  int gpu = 0;
  return has("gpu_1_fills") && is_a_rank() && cudaGetDevice(&gpu) == cudaSuccess && gpu == 1;
}

}  // namespace

extern "C" {

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  if (has("context_is_refused") && is_a_rank()) return cudaErrorMemoryAllocation;
  const cudaError_t result = NEXT(cudaMemGetInfo)(free, total);
  if (is_full() || (has("open_meets_a_shortage") && is_a_rank())) *free = 0;
  return result;
}

cudaError_t cudaMalloc(void** devPtr, std::size_t size) {
  return is_full() || has("context_is_refused") ? cudaErrorMemoryAllocation : NEXT(cudaMalloc)(devPtr, size);
}

cudaError_t cudaSetDevice(int device) {
  if (has("context_is_refused") && is_a_rank()) return cudaErrorMemoryAllocation;
  if (has("gpu_1_is_refused") && is_a_rank() && device == 1) return cudaErrorDevicesUnavailable;
  return NEXT(cudaSetDevice)(device);
}

cudaError_t cudaMallocPitch(void** devPtr, std::size_t* pitch, std::size_t width, std::size_t height) {
  return has("calls_want_memory") ? cudaErrorMemoryAllocation : NEXT(cudaMallocPitch)(devPtr, pitch, width, height);
}

cudaError_t cudaIpcOpenMemHandle(void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  if (has("calls_want_memory") || has("open_meets_a_shortage")) return cudaErrorMemoryAllocation;
  return NEXT(cudaIpcOpenMemHandle)(devPtr, handle, flags);
}

}  // extern "C"
