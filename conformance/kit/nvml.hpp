// The few NVML calls that the suite makes. They are declared here and found with dlopen, because some toolkits ship
// no nvml.h, older ones lack some of the calls, and some containers have no library.
// ctest_scripts/check-nvml compares every declaration with NVIDIA's.
#pragma once

#include <dlfcn.h>

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace cts::nvml {

using Result = int;

// Each with its name in nvml.h.
#define CTS_NVML_CONSTANTS(ROW)                                                    \
  ROW(Result, success, NVML_SUCCESS, 0)                                            \
  ROW(Result, invalid_argument, NVML_ERROR_INVALID_ARGUMENT, 2)                    \
  ROW(Result, not_supported, NVML_ERROR_NOT_SUPPORTED, 3)                          \
  ROW(Result, no_permission, NVML_ERROR_NO_PERMISSION, 4)                          \
  ROW(Result, not_found, NVML_ERROR_NOT_FOUND, 6)                                  \
  ROW(Result, insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE, 7)                  \
  ROW(Result, timeout, NVML_ERROR_TIMEOUT, 10)                                     \
  ROW(Result, library_not_found, NVML_ERROR_LIBRARY_NOT_FOUND, 12)                 \
  ROW(Result, function_not_found, NVML_ERROR_FUNCTION_NOT_FOUND, 13)               \
  ROW(Result, gpu_is_lost, NVML_ERROR_GPU_IS_LOST, 15)                             \
  ROW(Result, reset_required, NVML_ERROR_RESET_REQUIRED, 16)                       \
  ROW(Result, unknown_error, NVML_ERROR_UNKNOWN, 999)                              \
  ROW(int, remote_is_gpu, NVML_NVLINK_DEVICE_TYPE_GPU, 0)                          \
  ROW(int, remote_is_switch, NVML_NVLINK_DEVICE_TYPE_SWITCH, 2)                    \
  ROW(int, p2p_read, NVML_P2P_CAPS_INDEX_READ, 0)                                  \
  ROW(int, p2p_write, NVML_P2P_CAPS_INDEX_WRITE, 1)                                \
  ROW(int, p2p_over_nvlink, NVML_P2P_CAPS_INDEX_NVLINK, 2)                         \
  ROW(int, p2p_ok, NVML_P2P_STATUS_OK, 0)                                          \
  ROW(int, p2p_not_supported, NVML_P2P_STATUS_NOT_SUPPORTED, 5)                    \
  ROW(int, topology_internal, NVML_TOPOLOGY_INTERNAL, 0)                           \
  ROW(int, topology_single, NVML_TOPOLOGY_SINGLE, 10)                              \
  ROW(int, topology_multiple, NVML_TOPOLOGY_MULTIPLE, 20)                          \
  ROW(int, topology_hostbridge, NVML_TOPOLOGY_HOSTBRIDGE, 30)                      \
  ROW(int, topology_node, NVML_TOPOLOGY_NODE, 40)                                  \
  ROW(int, topology_system, NVML_TOPOLOGY_SYSTEM, 50)                              \
  ROW(unsigned, mig_disabled, NVML_DEVICE_MIG_DISABLE, 0)                          \
  ROW(int, not_virtualised, NVML_GPU_VIRTUALIZATION_MODE_NONE, 0)                  \
  ROW(int, passed_through, NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH, 1)            \
  ROW(int, virtual_gpu, NVML_GPU_VIRTUALIZATION_MODE_VGPU, 2)                      \
  ROW(unsigned char, fabric_not_supported, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED, 0) \
  ROW(unsigned char, fabric_not_started, NVML_GPU_FABRIC_STATE_NOT_STARTED, 1)     \
  ROW(unsigned char, fabric_in_progress, NVML_GPU_FABRIC_STATE_IN_PROGRESS, 2)     \
  ROW(unsigned char, fabric_completed, NVML_GPU_FABRIC_STATE_COMPLETED, 3)         \
  ROW(int, nvlink_replays, NVML_NVLINK_ERROR_DL_REPLAY, 0)                         \
  ROW(int, nvlink_recoveries, NVML_NVLINK_ERROR_DL_RECOVERY, 1)                    \
  ROW(int, nvlink_flit_crc_errors, NVML_NVLINK_ERROR_DL_CRC_FLIT, 2)               \
  ROW(int, nvlink_data_crc_errors, NVML_NVLINK_ERROR_DL_CRC_DATA, 3)

#define CTS_NVML_CONSTANT(Type, ours, theirs, value) inline constexpr Type ours = value;
CTS_NVML_CONSTANTS(CTS_NVML_CONSTANT)

inline constexpr unsigned confidential_computing_disabled = 0;
inline constexpr unsigned most_nvlinks = 36;  // past a GPU's last link a query is refused

using Device = struct OpaqueDevice*;

struct PciInfo {
  std::array<char, 16> short_address;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> address;
};

struct Bar1 {
  unsigned long long total, free, used;
};

struct Memory {
  unsigned long long total, free, used;
};

struct ProcessEntry {
  unsigned pid;
  unsigned long long bytes;  // all ones where the driver cannot tell
  unsigned gpu_instance, compute_instance;
};

// The second version, which NCCL asks for.
struct FabricInfo {
  unsigned version = sizeof(FabricInfo) | 2U << 24U;
  std::array<unsigned char, 16> cluster{};
  Result status = success;  // of the registration, once it has completed
  unsigned clique = 0;
  unsigned char state = fabric_not_supported;
  unsigned health = 0;
};

struct ConfidentialState {
  unsigned environment, feature, developer_tools;
};

// A function's name in the library, and its parameters. NVML's enums are ints here.
template <class... Parameters>
struct Function {
  const char* name;
};

inline constexpr Function<> init{"nvmlInit_v2"};
inline constexpr Function<Device, FabricInfo*> get_fabric_info{"nvmlDeviceGetGpuFabricInfoV"};
inline constexpr Function<ConfidentialState*> get_confidential_state{"nvmlSystemGetConfComputeState"};

#define CTS_NVML_FUNCTIONS(ROW)                                                                                 \
  ROW(system_get_driver_version, nvmlSystemGetDriverVersion, char*, unsigned)                                   \
  ROW(get_count, nvmlDeviceGetCount_v2, unsigned*)                                                              \
  ROW(get_handle_by_pci_bus_id, nvmlDeviceGetHandleByPciBusId_v2, const char*, Device*)                         \
  ROW(get_handle_by_index, nvmlDeviceGetHandleByIndex_v2, unsigned, Device*)                                    \
  ROW(get_index, nvmlDeviceGetIndex, Device, unsigned*)                                                         \
  ROW(get_memory_info, nvmlDeviceGetMemoryInfo, Device, Memory*)                                                \
  ROW(get_bar1_memory_info, nvmlDeviceGetBAR1MemoryInfo, Device, Bar1*)                                         \
  ROW(get_mig_mode, nvmlDeviceGetMigMode, Device, unsigned*, unsigned*)                                         \
  ROW(get_compute_running_processes, nvmlDeviceGetComputeRunningProcesses_v3, Device, unsigned*, ProcessEntry*) \
  ROW(get_topology_common_ancestor, nvmlDeviceGetTopologyCommonAncestor, Device, Device, int*)                  \
  ROW(get_p2p_status, nvmlDeviceGetP2PStatus, Device, Device, int, int*)                                        \
  ROW(get_nvlink_state, nvmlDeviceGetNvLinkState, Device, unsigned, int*)                                       \
  ROW(get_nvlink_remote_device_type, nvmlDeviceGetNvLinkRemoteDeviceType, Device, unsigned, int*)               \
  ROW(get_nvlink_remote_pci_info, nvmlDeviceGetNvLinkRemotePciInfo_v2, Device, unsigned, PciInfo*)              \
  ROW(get_pcie_replays, nvmlDeviceGetPcieReplayCounter, Device, unsigned*)                                      \
  ROW(get_nvlink_errors, nvmlDeviceGetNvLinkErrorCounter, Device, unsigned, int, unsigned long long*)

#define CTS_NVML_FUNCTION(ours, theirs, ...) inline constexpr Function<__VA_ARGS__> ours{#theirs};
CTS_NVML_FUNCTIONS(CTS_NVML_FUNCTION)

// The functions that give one number for a GPU. A row declares it, has it checked against NVIDIA's header, and lets a
// simulated machine's file give its answer.
#define CTS_NVML_NUMBERS(ROW)                                                \
  ROW(get_pcie_width, nvmlDeviceGetCurrPcieLinkWidth, unsigned)              \
  ROW(get_max_pcie_width, nvmlDeviceGetMaxPcieLinkWidth, unsigned)           \
  ROW(get_pcie_generation, nvmlDeviceGetCurrPcieLinkGeneration, unsigned)    \
  ROW(get_max_pcie_generation, nvmlDeviceGetMaxPcieLinkGeneration, unsigned) \
  ROW(get_display_active, nvmlDeviceGetDisplayActive, int)                   \
  ROW(get_virtualisation, nvmlDeviceGetVirtualizationMode, int)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define CTS_NVML_DECLARE(ours, theirs, Number) inline constexpr Function<Device, Number*> ours{#theirs};
CTS_NVML_NUMBERS(CTS_NVML_DECLARE)

// The arguments must have exactly the types of the function's parameters.
template <class... Arguments>
Result call(const char* name, Arguments... arguments) {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    void* initialise = opened == nullptr ? nullptr : dlsym(opened, init.name);
    return initialise != nullptr && reinterpret_cast<Result (*)()>(initialise)() == success ? opened : nullptr;
  }();
  if (library == nullptr) return library_not_found;
  void* function = dlsym(RTLD_DEFAULT, name);  // a preloaded layer comes first, as it would for a linked program
  if (function == nullptr) function = dlsym(library, name);
  return function == nullptr ? not_supported : reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

template <class... Parameters>
Result call(Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) {
  return call(function.name, arguments...);
}

inline Device device_at(const std::string& pci) {
  Device device = nullptr;
  return call(get_handle_by_pci_bus_id, pci.c_str(), &device) == success ? device : nullptr;
}

inline std::optional<std::size_t> free_memory_of(const std::string& pci) {
  Device device = device_at(pci);
  Memory memory{};
  if (device == nullptr || call(get_memory_info, device, &memory) != success) return std::nullopt;
  return memory.free;
}

// The processes that compute on a GPU. In a container their numbers may be the host's, or they may be hidden.
inline std::optional<std::vector<ProcessEntry>> processes_on(const std::string& pci) {
  Device device = device_at(pci);
  std::vector<ProcessEntry> entries(1024);
  auto count = static_cast<unsigned>(entries.size());
  if (device == nullptr || call(get_compute_running_processes, device, &count, entries.data()) != success)
    return std::nullopt;
  entries.resize(count);
  return entries;
}

}  // namespace cts::nvml
