// Finds the pointers among a kernel's arguments. The other arguments are the user's data, and are never logged.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <memory>

#include "capture/capture.hpp"

namespace cts::capture {

// The driver has loaded us, so it is there. A function that it lacks is null.
template <class Function>
Function* driver_function(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), symbol));
}

class KernelPointers {
 public:
  // Addresses that CUDA has given out. They are kept after a free, which is when a pointer to them matters most.
  void add_range(Word start, Word bytes);

  // After this, a kernel's handle may come back as another's.
  void forget_kernels();

  void add_to(Entry& launch, CUfunction function, const char* name, void** arguments);

 private:
  struct Kernel {
    std::string name;
    std::uint32_t number = 0;
    std::optional<std::vector<std::size_t>> sizes;  // Drivers before 550 do not tell.
  };

  std::shared_ptr<const Kernel> kernel_of(CUfunction function, const char* name);
  [[nodiscard]] bool is_in_a_range(Word address) const;

  std::mutex mutex_;
  std::map<Word, Word> ends_;  // by the start, and apart from each other
  std::unordered_map<CUfunction, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace cts::capture
