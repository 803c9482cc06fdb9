#include "kit/kernel_bodies.hpp"

namespace cts {

__device__ inline Lane this_lane() {
  return {std::size_t{blockIdx.x} * blockDim.x + threadIdx.x, std::size_t{gridDim.x} * blockDim.x};
}

extern "C" __global__ void cts_fill(Job job) { fill_body(job, this_lane()); }
extern "C" __global__ void cts_compare(Job job) { compare_body(job, this_lane()); }
extern "C" __global__ void cts_copy(Job job) { copy_body(job, this_lane()); }
extern "C" __global__ void cts_count(Job job) { count_body(job, this_lane()); }
extern "C" __global__ void cts_await(Job job) { await_body(job, this_lane()); }
extern "C" __global__ void cts_publish(Job job) { publish_body(job, this_lane()); }

const void* address_of(Kernel kernel) {
  switch (kernel) {
    case Kernel::fill: return reinterpret_cast<const void*>(cts_fill);
    case Kernel::compare: return reinterpret_cast<const void*>(cts_compare);
    case Kernel::copy: return reinterpret_cast<const void*>(cts_copy);
    case Kernel::count: return reinterpret_cast<const void*>(cts_count);
    case Kernel::await: return reinterpret_cast<const void*>(cts_await);
    case Kernel::publish: return reinterpret_cast<const void*>(cts_publish);
  }
  return nullptr;
}

}  // namespace cts
