#include "capture/functions.hpp"

#include <cuda_runtime_api.h>

#include <string>

namespace cts::capture {
namespace {

using enum Role;

// The runtime turns each of its calls into the driver's, which are what CUPTI's capture reads. So a runtime call needs
// a row only to lend its name to those, or if the simulator has it.

// clang-format off
std::vector<Function> sharing_functions() { return {
    {"cuMemAlloc_v2 cudaMalloc", Kind::allocate, {new_object, size}},
    {"cuMemAllocPitch_v2 cudaMallocPitch", Kind::allocate, {new_object, new_pitch, word, rows}},
    {"cuMemAllocManaged cudaMallocManaged", Kind::allocate_managed, {new_object, size}},
    {"cuMemAllocHost_v2 cuMemHostAlloc cudaHostAlloc cudaMallocHost", Kind::allocate_host, {new_object, size}},
    {"cuMemHostRegister_v2 cudaHostRegister", Kind::allocate_host, {object, size}},
    {"cuMemAllocAsync cudaMallocAsync", Kind::allocate_async, {new_object, size, stream}},
    {"cuMemAllocFromPoolAsync cudaMallocFromPoolAsync", Kind::allocate_async, {new_object, size, other, stream}},
    {"cuMemFree_v2 cudaFree", Kind::free, {object}},
    {"cuMemFreeAsync cudaFreeAsync", Kind::free_async, {object, stream}},
    {"cuMemFreeHost cuMemHostUnregister cudaFreeHost cudaHostUnregister", Kind::free_host, {object}},
    {"cuIpcGetMemHandle cudaIpcGetMemHandle", Kind::export_memory, {new_handle, object}},
    {"cuIpcOpenMemHandle cuIpcOpenMemHandle_v2 cudaIpcOpenMemHandle", Kind::open, {new_object, handle, flags}},
    {"cuIpcCloseMemHandle cudaIpcCloseMemHandle", Kind::close, {object}},
    {"cuCtxEnablePeerAccess", Kind::enable_peer, {other, flags}},
    {"cudaDeviceEnablePeerAccess", Kind::enable_peer, {gpu, flags}},

    {"cuMemPoolCreate cudaMemPoolCreate", Kind::create_pool, {new_object, pool_properties}},
    {"cuMemPoolDestroy cudaMemPoolDestroy", Kind::destroy_pool, {object}},
    {"cuMemPoolTrimTo cudaMemPoolTrimTo", Kind::trim_pool, {object, size}},
    {"cuMemPoolSetAccess cudaMemPoolSetAccess", Kind::grant_pool, {object, grants, long_length}},
    {"cuMemPoolExportToShareableHandle", Kind::export_pool, {new_shareable, object, type, long_flags}},
    {"cudaMemPoolExportToShareableHandle", Kind::export_pool, {new_shareable, object, type, flags}},
    {"cuMemPoolImportFromShareableHandle", Kind::import_pool, {new_object, shareable, type, long_flags}},
    {"cudaMemPoolImportFromShareableHandle", Kind::import_pool, {new_object, shareable, type, flags}},
    {"cuMemPoolExportPointer cudaMemPoolExportPointer", Kind::export_pointer, {new_handle, object}},
    {"cuMemPoolImportPointer cudaMemPoolImportPointer", Kind::import_pointer, {new_object, other, handle_at}},

    {"cuMemCreate", Kind::create_physical, {new_object, size, physical_properties, long_flags}},
    {"cuMemRelease", Kind::release_physical, {object}},
    {"cuMemRetainAllocationHandle", Kind::retain_physical, {new_object, other}},
    {"cuMemExportToShareableHandle", Kind::export_physical, {new_shareable, object, type, long_flags}},
    {"cuMemImportFromShareableHandle", Kind::import_physical, {new_object, shareable, type}},
    {"cuMemAddressReserve", Kind::reserve, {new_object, size}},
    {"cuMemAddressFree", Kind::free_addresses, {object, size}},
    {"cuMemMap", Kind::map, {object, size, offset, other, long_flags}},
    {"cuMemUnmap", Kind::unmap, {object, size}},
    {"cuMemSetAccess", Kind::grant, {object, size, grants, long_length}},
    {"cuMemGetHandleForAddressRange", Kind::export_dma_buf, {word, object, size}},
    {"cuMulticastCreate", Kind::create_multicast, {new_object, multicast_properties}},
    {"cuMulticastAddDevice", Kind::multicast_add, {object, gpu}},
    {"cuMulticastBindMem", Kind::multicast_bind, {object, offset, other, word, size}},
    {"cuMulticastBindAddr", Kind::multicast_bind, {object, offset, word, size}},
    {"cuMulticastUnbind", Kind::multicast_unbind, {object, gpu, offset, size}},

    {"cuEventCreate cudaEventCreateWithFlags", Kind::create_event, {new_object, flags}},
    {"cudaEventCreate", Kind::create_event, {new_object}},
    {"cuEventDestroy cuEventDestroy_v2 cudaEventDestroy", Kind::destroy_event, {object}},
    {"cuIpcGetEventHandle cudaIpcGetEventHandle", Kind::export_event, {new_handle, object}},
    {"cuIpcOpenEventHandle cudaIpcOpenEventHandle", Kind::open_event, {new_object, handle}},
    {"cudaSetDevice cudaDeviceReset cuDevicePrimaryCtxRetain cuCtxCreate_v2 cuCtxCreate_v3 cuCtxCreate_v4 "
     "cuCtxDestroy_v2", Kind::other_call},
}; }

std::vector<Function> ordering_functions() { return {
    {"cuStreamCreate cuStreamCreateWithPriority cudaStreamCreateWithFlags cudaStreamCreateWithPriority",
     Kind::create_stream, {new_object, flags}},
    {"cudaStreamCreate", Kind::create_stream, {new_object}},
    {"cuStreamDestroy cuStreamDestroy_v2 cudaStreamDestroy", Kind::destroy_stream, {stream}},
    {"cuStreamSynchronize cudaStreamSynchronize", Kind::wait_for_stream, {stream}},
    {"cuStreamQuery cudaStreamQuery", Kind::query_stream, {stream}},
    {"cuCtxSynchronize cudaDeviceSynchronize", Kind::wait_for_gpu},
    {"cuCtxSynchronize_v2", Kind::wait_for_gpu, {context}},
    {"cuEventRecord cuEventRecordWithFlags cudaEventRecord cudaEventRecordWithFlags", Kind::record, {object, stream}},
    {"cuStreamWaitEvent cudaStreamWaitEvent", Kind::stream_wait, {stream, object}},
    {"cuEventSynchronize cudaEventSynchronize", Kind::wait_for_event, {object}},
    {"cuEventQuery cudaEventQuery", Kind::query_event, {object}},
    {"cuEventElapsedTime cuEventElapsedTime_v2 cudaEventElapsedTime", Kind::query_event, {word, other, object}},
    {"cuLaunchHostFunc cuLaunchHostFunc_v2 cuStreamAddCallback cudaLaunchHostFunc", Kind::host_function, {stream}},
    {"cuStreamWaitValue32 cuStreamWaitValue32_v2 cuStreamWaitValue64 cuStreamWaitValue64_v2", Kind::wait_value,
     {stream, object}},
    {"cuStreamWriteValue32 cuStreamWriteValue32_v2 cuStreamWriteValue64 cuStreamWriteValue64_v2", Kind::write_value,
     {stream, object}},
    {"cuStreamBatchMemOp cuStreamBatchMemOp_v2", Kind::value_batch, {stream, length, value_operations, flags}},
    {"cuStreamBeginCapture cuStreamBeginCapture_v2 cuStreamBeginCaptureToGraph cudaStreamBeginCapture",
     Kind::begin_capture, {stream}},
    {"cuStreamEndCapture cudaStreamEndCapture", Kind::end_capture, {stream}},
    {"cuGraphLaunch cudaGraphLaunch", Kind::graph_launch, {word, stream}},
    {"cuPointerSetAttribute", Kind::make_synchronous},
    {"cuCtxSetFlags", Kind::make_context_synchronous, {flags}},
    {"cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2", Kind::make_context_synchronous, {gpu, flags}},
    {"cuCtxRecordEvent cuCtxWaitEvent cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuSignalExternalSemaphoresAsync "
     "cuWaitExternalSemaphoresAsync cuLaunchCooperativeKernelMultiDevice cuMemcpyAtoH_v2 cuMemcpyHtoA_v2 "
     "cuMemcpyAtoHAsync_v2 cuMemcpy3DBatchAsync cuMemcpy3DBatchAsync_v2", Kind::unknown_order},

    {"cuLaunchKernel cuLaunchCooperativeKernel", Kind::launch,
     {word, integer, integer, integer, integer, integer, integer, integer, stream}},
    {"cuLaunchKernelEx cudaLaunchKernelExC", Kind::launch, {launch_configuration}},
    {"cudaLaunchKernel", Kind::launch, {word, dimensions, dimensions, word, word, stream}},
}; }

std::vector<Function> copying_functions() { return {
    {"cuMemcpy cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuMemcpyDtoD_v2 cudaMemcpy", Kind::blocking_copy, {object, other, size}},
    {"cuMemcpyAsync cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2", Kind::copy,
     {object, other, size, stream}},
    {"cudaMemcpyAsync", Kind::copy, {object, other, size, integer, stream}},
    {"cuMemcpyPeer", Kind::blocking_copy, {object, word, other, word, size}},
    {"cudaMemcpyPeer", Kind::blocking_copy, {object, integer, other, integer, size}},
    {"cuMemcpyPeerAsync", Kind::copy, {object, word, other, word, size, stream}},
    {"cudaMemcpyPeerAsync", Kind::copy, {object, integer, other, integer, size, stream}},
    {"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2", Kind::blocking_copy, {driver_copy_2d}},
    {"cuMemcpy2DAsync_v2", Kind::copy, {driver_copy_2d, stream}},
    {"cudaMemcpy2D", Kind::blocking_copy, {object, object_pitch, other, other_pitch, size, rows}},
    {"cudaMemcpy2DAsync", Kind::copy, {object, object_pitch, other, other_pitch, size, rows, integer, stream}},
    {"cuMemcpy3D_v2 cuMemcpy3DPeer", Kind::blocking_copy, {driver_copy_3d}},
    {"cuMemcpy3DAsync_v2 cuMemcpy3DPeerAsync", Kind::copy, {driver_copy_3d, stream}},
    {"cudaMemcpy3D", Kind::blocking_copy, {runtime_copy_3d}},
    {"cudaMemcpy3DPeer", Kind::blocking_copy, {runtime_peer_copy_3d}},
    {"cudaMemcpy3DPeerAsync", Kind::copy, {runtime_peer_copy_3d, stream}},
    {"cuMemcpyBatchAsync", Kind::copy_batch, {destinations, sources, sizes, long_length, word, word, word, word, stream}},
    {"cuMemcpyBatchAsync_v2", Kind::copy_batch, {destinations, sources, sizes, long_length, word, word, word, stream}},
#if CUDART_VERSION >= 13000
    {"cudaMemcpyBatchAsync", Kind::copy_batch, {destinations, sources, sizes, long_length, word, word, word, stream}},
#else
    {"cudaMemcpyBatchAsync", Kind::copy_batch, {destinations, sources, sizes, long_length, word, word, word, word, stream}},
#endif
    // A byte or a short before a size takes as much room as an integer would.
    {"cuMemsetD8_v2 cudaMemset", Kind::memset, {object, integer, size}},
    {"cuMemsetD16_v2", Kind::memset, {object, integer, size_in_2s}},
    {"cuMemsetD32_v2", Kind::memset, {object, integer, size_in_4s}},
    {"cuMemsetD8Async cudaMemsetAsync", Kind::memset, {object, integer, size, stream}},
    {"cuMemsetD16Async", Kind::memset, {object, integer, size_in_2s, stream}},
    {"cuMemsetD32Async", Kind::memset, {object, integer, size_in_4s, stream}},
    {"cuMemsetD2D8_v2 cudaMemset2D", Kind::memset, {object, object_pitch, integer, size, rows}},
    {"cuMemsetD2D16_v2", Kind::memset, {object, object_pitch, integer, size_in_2s, rows}},
    {"cuMemsetD2D32_v2", Kind::memset, {object, object_pitch, integer, size_in_4s, rows}},
    {"cuMemsetD2D8Async cudaMemset2DAsync", Kind::memset, {object, object_pitch, integer, size, rows, stream}},
    {"cuMemsetD2D16Async", Kind::memset, {object, object_pitch, integer, size_in_2s, rows, stream}},
    {"cuMemsetD2D32Async", Kind::memset, {object, object_pitch, integer, size_in_4s, rows, stream}},
    {"cuMemPrefetchAsync cuMemPrefetchAsync_v2 cudaMemPrefetchAsync", Kind::prefetch, {object, size}},
}; }
// clang-format on

}  // namespace

const std::vector<Function>& traced_functions() {
  // Never destroyed, since a program may call CUDA from a destructor of its own.
  static const auto* const all = [] {
    auto* rows = new std::vector<Function>;
    for (const auto& part : {sharing_functions(), ordering_functions(), copying_functions()})
      rows->insert(rows->end(), part.begin(), part.end());
    return rows;
  }();
  return *all;
}

const Function* function_named(std::string_view symbol) {
  const auto spaced = [](std::string_view text) { return std::string{" "}.append(text).append(" "); };
  for (const Function& function : traced_functions()) {
    if (spaced(function.symbols).find(spaced(symbol)) != std::string::npos) return &function;
  }
  return nullptr;
}

std::size_t size_of(Role role) {
  if (role == dimensions) return sizeof(dim3);
  if (role == handle) return sizeof(cudaIpcMemHandle_t);
  return role < word ? sizeof(int) : sizeof(Word);
}

}  // namespace cts::capture
