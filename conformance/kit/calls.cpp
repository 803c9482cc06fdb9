#include "kit/calls.hpp"

namespace cts {

bool memory_is_short(std::size_t wanted) {
  if (wanted >= 1024_MiB) return true;  // not all the memory that reads as free can be had
  std::size_t free = 0;
  std::size_t total = 0;
  const cudaError_t result = cudaMemGetInfo(&free, &total);
  return is_out_of_memory(result) || (result == cudaSuccess && free < wanted + 64_MiB);
}

void block(const std::string& call, const std::string& result, Site site) {
  // The value names only the function, so that it survives edits to the case.
  const auto start = call.find("cu") == std::string::npos ? 0 : call.find("cu");
  const std::string function = call.substr(start, call.find_first_of("()", start) - start);
  this_rank().stop(RecordKind::blocked, function + ": " + result, call, site);
}

int current_gpu() {
  int gpu = 0;
  CTS_QUIETLY(cudaGetDevice(&gpu));
  return gpu;
}

}  // namespace cts
