// The few NVML calls that the suite makes. They are declared here and found with dlopen, because some toolkits ship
// no nvml.h and some containers no library.
#pragma once

#include <dlfcn.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace cts::nvml {

using Result = int;
inline constexpr Result success = 0;
inline constexpr Result not_supported = 3;
inline constexpr Result no_permission = 4;
inline constexpr Result insufficient_size = 7;
inline constexpr Result timeout = 10;
inline constexpr Result library_not_found = 12;
inline constexpr Result function_not_found = 13;
inline constexpr Result gpu_is_lost = 15;
inline constexpr Result reset_required = 16;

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

// The arguments must have exactly the types of the function's parameters.
template <class... Arguments>
Result call(const char* name, Arguments... arguments) {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    void* initialise = opened == nullptr ? nullptr : dlsym(opened, "nvmlInit_v2");
    return initialise != nullptr && reinterpret_cast<Result (*)()>(initialise)() == success ? opened : nullptr;
  }();
  if (library == nullptr) return library_not_found;
  void* function = dlsym(RTLD_DEFAULT, name);  // a preloaded layer comes first, as it would for a linked program
  if (function == nullptr) function = dlsym(library, name);
  return function == nullptr ? not_supported : reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

inline Device device_at(const std::string& pci) {
  Device device = nullptr;
  return call("nvmlDeviceGetHandleByPciBusId_v2", pci.c_str(), &device) == success ? device : nullptr;
}

inline std::optional<std::size_t> free_memory_of(const std::string& pci) {
  Device device = device_at(pci);
  Memory memory{};
  if (device == nullptr || call("nvmlDeviceGetMemoryInfo", device, &memory) != success) return std::nullopt;
  return memory.free;
}

// The processes that compute on a GPU. In a container their numbers may be the host's, or they may be hidden.
inline std::optional<std::vector<ProcessEntry>> processes_on(const std::string& pci) {
  Device device = device_at(pci);
  std::vector<ProcessEntry> entries(1024);
  auto count = static_cast<unsigned>(entries.size());
  if (device == nullptr || call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, entries.data()) != success) {
    return std::nullopt;
  }
  entries.resize(count);
  return entries;
}

}  // namespace cts::nvml
