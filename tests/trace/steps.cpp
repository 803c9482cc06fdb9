#include <cstdlib>

#include "trace/side.hpp"

namespace mistakes {

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, bytes));
  CHECK(cudaMemset(memory, 1, bytes));
  CHECK(cudaDeviceSynchronize());
  return memory;
}

void* share(const Side& side, std::size_t bytes) {
  void* memory = allocate(bytes);
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, memory));
  side.send(handle);
  return memory;
}

void* open(cudaIpcMemHandle_t handle) {
  void* memory = nullptr;
  CHECK(cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess));
  return memory;
}

void* open(const Side& side) { return open(side.receive<cudaIpcMemHandle_t>()); }

cudaEvent_t share_event(const Side& side) {
  cudaEvent_t event = nullptr;
  cudaIpcEventHandle_t handle{};
  CHECK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  CHECK(cudaIpcGetEventHandle(&handle, event));
  side.send(handle);
  return event;
}

cudaEvent_t open_event(const Side& side) {
  cudaEvent_t event = nullptr;
  CHECK(cudaIpcOpenEventHandle(&event, side.receive<cudaIpcEventHandle_t>()));
  return event;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void keep_busy(cudaStream_t stream) {
  if (std::getenv("BUSY") != nullptr) spin(stream);
}

cudaMemPool_t share_pool(const Side& side) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  int descriptor = -1;
  CHECK(cudaMemPoolCreate(&pool, &properties));
  CHECK(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  side.send_descriptor(descriptor);
  return pool;
}

cudaMemPool_t import_pool(const Side& side) {
  cudaMemPool_t pool = nullptr;
  CHECK(
      cudaMemPoolImportFromShareableHandle(&pool, side.receive_descriptor(), cudaMemHandleTypePosixFileDescriptor, 0));
  return pool;
}

void* share_from_pool(const Side& side, cudaMemPool_t pool) {
  void* memory = nullptr;
  cudaMemPoolPtrExportData data{};
  CHECK(cudaMallocFromPoolAsync(&memory, size, pool, nullptr));
  CHECK(cudaMemsetAsync(memory, 1, size, nullptr));
  CHECK(cudaStreamSynchronize(nullptr));
  CHECK(cudaMemPoolExportPointer(&data, memory));
  side.send(data);
  return memory;
}

void* import_pointer(const Side& side, cudaMemPool_t pool) {
  auto data = side.receive<cudaMemPoolPtrExportData>();
  void* memory = nullptr;
  CHECK(cudaMemPoolImportPointer(&memory, pool, &data));
  return memory;
}

CUmemAllocationProp shareable_properties(int gpu) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu};
  return properties;
}

Physical create_physical() {
  const CUmemAllocationProp properties = shareable_properties();
  Physical physical = 0;
  CHECK(DRIVER(cuMemCreate)(&physical, size, &properties, 0));
  return physical;
}

void send_physical(const Side& side, Physical physical) {
  int descriptor = -1;
  CHECK(DRIVER(cuMemExportToShareableHandle)(&descriptor, physical, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  side.send_descriptor(descriptor);
}

Physical import_physical(const Side& side) {
  Physical physical = 0;
  void* const descriptor = side.receive_descriptor();
  CHECK(DRIVER(cuMemImportFromShareableHandle)(&physical, descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  return physical;
}

CUdeviceptr reserve(std::size_t bytes) {
  CUdeviceptr address = 0;
  CHECK(DRIVER(cuMemAddressReserve)(&address, bytes, 0, 0, 0));
  return address;
}

CUresult grant(CUdeviceptr address, CUmemAccess_flags access, int gpu) {
  const CUmemAccessDesc wanted{{CU_MEM_LOCATION_TYPE_DEVICE, gpu}, access};
  return DRIVER(cuMemSetAccess)(address, size, &wanted, 1);
}

CUdeviceptr map(Physical physical) {
  const CUdeviceptr address = reserve();
  CHECK(DRIVER(cuMemMap)(address, size, 0, physical, 0));
  CHECK(grant(address));
  return address;
}

void unmap(CUdeviceptr address) { CHECK(DRIVER(cuMemUnmap)(address, size)); }

}  // namespace mistakes
