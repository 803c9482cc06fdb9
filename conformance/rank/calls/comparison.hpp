// As the snippet wrong_bytes, but it returns a refusal, says where the bytes first differ, and is quicker.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace cts::calls {

struct WrongBytes {
  cudaError_t result = cudaSuccess;
  std::int64_t count = 0;
  std::string detail{};
};

WrongBytes compare_on_host(const void* data, std::size_t size, int seed);

}  // namespace cts::calls
