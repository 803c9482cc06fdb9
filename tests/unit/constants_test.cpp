// A replay uses a constant's value, and its reproducer the name.
#include "calls/constants.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "support.hpp"

namespace cts::script {
namespace {

#define EXPECT_CUDAS(ours, real) EXPECT_EQ(ours, constant((std::int64_t)(real), #real))

TEST(Constants, HaveCudasValuesAndNames) {
  EXPECT_CUDAS(lazy_peer_access, cudaIpcMemLazyEnablePeerAccess);
  EXPECT_CUDAS(driver_lazy_peer_access, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  EXPECT_CUDAS(any_direction, cudaMemcpyDefault);
  EXPECT_CUDAS(per_thread_stream, cudaStreamPerThread);
  EXPECT_CUDAS(pool_descriptor, cudaMemHandleTypePosixFileDescriptor);
  EXPECT_CUDAS(vmm_descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  EXPECT_CUDAS(pool_location, cudaMemLocationTypeDevice);
  EXPECT_CUDAS(vmm_location, CU_MEM_LOCATION_TYPE_DEVICE);
  EXPECT_CUDAS(stream_flags(0), cudaStreamDefault);
  EXPECT_CUDAS(stream_flags(1), cudaStreamNonBlocking);
  EXPECT_CUDAS(pool_access(0), cudaMemAccessFlagsProtNone);
  EXPECT_CUDAS(pool_access(1), cudaMemAccessFlagsProtRead);
  EXPECT_CUDAS(pool_access(3), cudaMemAccessFlagsProtReadWrite);
  EXPECT_CUDAS(vmm_access(0), CU_MEM_ACCESS_FLAGS_PROT_NONE);
  EXPECT_CUDAS(vmm_access(1), CU_MEM_ACCESS_FLAGS_PROT_READ);
  EXPECT_CUDAS(vmm_access(3), CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  EXPECT_CUDAS(std::get<Number>(pool_properties(0)[0].value), cudaMemAllocationTypePinned);
  EXPECT_CUDAS(std::get<Number>(vmm_properties(0)[0].value), CU_MEM_ALLOCATION_TYPE_PINNED);
}

}  // namespace
}  // namespace cts::script
