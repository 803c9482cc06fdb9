#pragma once
#include "nvml_device.cuh"

// A field of nvmlGpuFabricInfoV_t. A state of 255 was never written.
enum { fabric_state, fabric_status, fabric_clique };
int nvml_fabric(int gpu, int field) {
  struct {
    unsigned version = 36 | 2 << 24, cluster[4]{}, status = 0, clique = 0;
    unsigned char state = 255;
    unsigned health = 0;
  } info;
  if (call_nvml("nvmlDeviceGetGpuFabricInfoV", nvml_device(gpu), &info) != 0) return 0;
  return field == fabric_state ? info.state : field == fabric_status ? info.status : info.clique;
}
