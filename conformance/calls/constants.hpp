// CUDA's constants and structures, for scripts that are made where its headers cannot be had. A test compares them with
// the real ones.
#pragma once

#include "calls/script.hpp"

namespace cts::script {

inline Number constant(std::int64_t value, std::string name) { return {value, {std::move(name)}}; }

inline const Number lazy_peer_access = constant(1, "cudaIpcMemLazyEnablePeerAccess");
inline const Number driver_lazy_peer_access = constant(1, "CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS");
inline const Number any_direction = constant(4, "cudaMemcpyDefault");
inline const Number per_thread_stream = constant(2, "cudaStreamPerThread");
inline const Number pool_descriptor = constant(1, "cudaMemHandleTypePosixFileDescriptor");
inline const Number vmm_descriptor = constant(1, "CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR");
inline const Number pool_location = constant(1, "cudaMemLocationTypeDevice");
inline const Number vmm_location = constant(1, "CU_MEM_LOCATION_TYPE_DEVICE");

inline Number stream_flags(int flags) {
  return constant(flags, flags == 0 ? "cudaStreamDefault" : "cudaStreamNonBlocking");
}

// An access is 0 for none, 1 to read, and 3 to write too.
inline Number pool_access(int access) {
  return constant(access, std::string{"cudaMemAccessFlagsProt"} + (access == 0   ? "None"
                                                                   : access == 1 ? "Read"
                                                                                 : "ReadWrite"));
}

inline Number vmm_access(int access) {
  return constant(access, std::string{"CU_MEM_ACCESS_FLAGS_PROT_"} + (access == 0   ? "NONE"
                                                                      : access == 1 ? "READ"
                                                                                    : "READWRITE"));
}

inline std::vector<Member> pool_properties(int gpu, bool is_shareable = true) {
  return {{"allocType", constant(1, "cudaMemAllocationTypePinned")},
          {"handleTypes", is_shareable ? pool_descriptor : Number{0}},
          {"location.type", pool_location},
          {"location.id", Number{gpu}}};
}

inline std::vector<Member> vmm_properties(int gpu, bool is_shareable = true) {
  return {{"type", constant(1, "CU_MEM_ALLOCATION_TYPE_PINNED")},
          {"requestedHandleTypes", is_shareable ? vmm_descriptor : Number{0}},
          {"location.type", vmm_location},
          {"location.id", Number{gpu}}};
}

inline std::vector<Member> pool_grant(int gpu, int access) {
  return {{"location.type", pool_location}, {"location.id", Number{gpu}}, {"flags", pool_access(access)}};
}

inline std::vector<Member> vmm_grant(int gpu, int access) {
  return {{"location.type", vmm_location}, {"location.id", Number{gpu}}, {"flags", vmm_access(access)}};
}

}  // namespace cts::script
