#pragma once
#include "nvml_device.cuh"

// How many of the processes that NVML lists on the GPU have no memory.
int nvml_empty_entries(int gpu) {
  struct {
    unsigned long long pid, bytes, instances;
  } entries[1024];
  unsigned count = 1024, empty = 0;
  if (call_nvml("nvmlDeviceGetComputeRunningProcesses_v3", nvml_device(gpu), &count, entries) != 0) count = 0;
  for (unsigned i = 0; i < count; ++i) empty += entries[i].bytes == 0;
  return empty;
}
