// A thread's objects must be destroyed before the static ones and the CUDA runtime, which they call. The C library sees
// to that. conda-forge's C++ library does not ask it to, and uses atexit, so a packaged rank would crash in `exit`.
#include <cxxabi.h>

extern "C" int __cxa_thread_atexit_impl(void (*destroy)(void*), void* object, void* module);

extern "C" int __cxxabiv1::__cxa_thread_atexit(void (*destroy)(void*), void* object, void* module) noexcept {
  return __cxa_thread_atexit_impl(destroy, object, module);
}
