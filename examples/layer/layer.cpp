// A layer to preload, which refuses any cudaMalloc above the cap.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "cap.hpp"

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  if (bytes > cap_bytes) return cudaErrorNotPermitted;
  return reinterpret_cast<decltype(&cudaMalloc)>(dlsym(RTLD_NEXT, "cudaMalloc"))(pointer, bytes);
}
