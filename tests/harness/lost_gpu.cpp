// A GPU that falls off the bus in the middle of a case: a wait kills its process, and from then on no device is found.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

extern "C" int cudaStreamWaitEvent(void* /*stream*/, void* /*event*/, unsigned /*flags*/) {
  close(creat(std::getenv("LOST_GPU_MARK"), 0600));
  std::abort();
}

extern "C" int cudaGetDeviceCount(int* count) {
  constexpr int no_device = 100;
  if (access(std::getenv("LOST_GPU_MARK"), F_OK) == 0) return no_device;
  return reinterpret_cast<int (*)(int*)>(dlsym(RTLD_NEXT, "cudaGetDeviceCount"))(count);
}
