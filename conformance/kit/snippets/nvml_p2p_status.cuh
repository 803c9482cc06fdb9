#pragma once
#include "nvml_device.cuh"

// 0 is NVML_P2P_STATUS_OK. An error is given as a negative number.
int nvml_p2p_status(int from, int to, int capability) {
  int status = 0;
  const int error = call_nvml("nvmlDeviceGetP2PStatus", nvml_device(from), nvml_device(to), capability, &status);
  return error != 0 ? -error : status;
}
