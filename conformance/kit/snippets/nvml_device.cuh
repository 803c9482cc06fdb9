#pragma once
#include <dlfcn.h>

// NVML is loaded by its name, so there is no header to find and nothing to link.
template <class... Arguments>
int call_nvml(const char* name, Arguments... arguments) {
  void* function = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_GLOBAL) ? dlsym(RTLD_DEFAULT, name) : nullptr;
  if (function == nullptr) dprintf(STDOUT_FILENO, "could not run: there is no %s\n", name), _exit(2);
  return ((int (*)(Arguments...))function)(arguments...);
}
void* nvml_device(int gpu, void* device = nullptr) {
  cudaDeviceProp place;
  CHECK(cudaGetDeviceProperties(&place, gpu));
  char address[32];
  snprintf(address, sizeof address, "%04x:%02x:%02x.0", place.pciDomainID, place.pciBusID, place.pciDeviceID);
  if (call_nvml("nvmlInit_v2") != 0 || call_nvml("nvmlDeviceGetHandleByPciBusId_v2", address, &device) != 0)
    dprintf(STDOUT_FILENO, "could not run: NVML does not have GPU %d\n", gpu), _exit(2);
  return device;
}
