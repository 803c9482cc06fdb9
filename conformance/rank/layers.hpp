// Which libraries really serve this process's CUDA calls.
#pragma once

#include <string>

namespace cts {

struct Layers {
  std::string library;    // the first that defines the sharing calls
  std::string simulated;  // the simulated machine, if the simulator is loaded
  std::string fault;      // the active fault, if the fault layer is loaded
};

// Throws if a library in LD_PRELOAD is not loaded, for which the dynamic linker only warns.
Layers loaded_layers();

// Has the fault layer, if loaded, call this the first time that its fault takes effect.
void on_fault_fired(void (*callback)());

}  // namespace cts
