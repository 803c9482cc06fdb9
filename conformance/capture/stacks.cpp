#include "capture/stacks.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>

#include <filesystem>

#include "base/descriptor.hpp"
#include "capture/file_version.hpp"

namespace cts::capture {
namespace {

template <class Function>
Function* exported(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// Most calls are made without the GIL, and taking it could deadlock. So this is the function that faulthandler uses
// in signal handlers, which only reads the thread's own frames. Before 3.11 it changed reference counts, and 3.13
// and 3.14 hide it.
std::string python_traceback() {
  using Dump = void(int, void*);
  static auto* const is_initialised = exported<int()>("Py_IsInitialized");
  static auto* const thread_state = exported<void*()>("PyGILState_GetThisThreadState");
  static auto* const newer_dump = exported<Dump>("PyUnstable_DumpTraceback");
  static auto* const dump = newer_dump != nullptr ? newer_dump : exported<Dump>("_Py_DumpTraceback");
  static const bool is_safe = dump != nullptr && dlsym(RTLD_DEFAULT, "Py_Version") != nullptr;
  void* const thread = is_safe && is_initialised() != 0 ? thread_state() : nullptr;
  if (thread == nullptr) return "";
  const Descriptor file{memfd_create("traceback", MFD_CLOEXEC)};
  if (!file.is_open()) return "";
  dump(file.get(), thread);
  std::string text(4096, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0)));
  return text;
}

}  // namespace

Stack current_stack() {
  std::array<void*, 32> frames{};  // About fourteen are ours, CUPTI's and CUDA's.
  Stack stack{{}, python_traceback()};
  for (void* frame : std::span{frames}.first(static_cast<std::size_t>(backtrace(frames.data(), frames.size()))))
    stack.addresses.push_back(reinterpret_cast<Word>(frame));
  return stack;
}

std::vector<LoadedModule> modules_of(const std::vector<Word>& addresses) {
  struct Search {
    const std::vector<Word>& addresses;
    std::vector<LoadedModule> found;
  } search{addresses, std::vector<LoadedModule>(addresses.size())};
  // dladdr would also search the symbols, which takes milliseconds in a library as large as PyTorch's.
  const auto visit = [](dl_phdr_info* module, std::size_t /*size*/, void* data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    for (const auto& part : std::span{module->dlpi_phdr, module->dlpi_phnum}) {
      for (std::size_t index = 0; part.p_type == PT_LOAD && index < wanted.size(); ++index) {
        if (wanted[index] - module->dlpi_addr - part.p_vaddr < part.p_memsz)
          found[index] = {*module->dlpi_name == '\0' ? "/proc/self/exe" : module->dlpi_name, module->dlpi_addr};
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  for (LoadedModule& module : search.found) {
    std::error_code gone;
    if (const auto path = std::filesystem::canonical(module.path, gone); !gone) module.path = path;
    module.version = version_of_file(module.path.c_str());
  }
  return search.found;
}

}  // namespace cts::capture
