#include "kit/kernel_bodies.hpp"

#define CTS_DEFINE_KERNEL(name)                                                                                       \
  extern "C" __global__ void cts_##name(cts::Job job) {                                                               \
    cts::name##_body(job, {std::size_t{blockIdx.x} * blockDim.x + threadIdx.x, std::size_t{gridDim.x} * blockDim.x}); \
  }
CTS_FOR_EACH_KERNEL(CTS_DEFINE_KERNEL)

const void* cts::address_of(Kernel kernel) {
#define CTS_KERNEL_ADDRESS(name) \
  if (kernel == Kernel::name) return reinterpret_cast<const void*>(cts_##name);
  CTS_FOR_EACH_KERNEL(CTS_KERNEL_ADDRESS)
  return nullptr;
}
