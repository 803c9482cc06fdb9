// The parts of the platform probe that call the driver, and so run in a process that can be given a deadline.
#pragma once

#include "model/platform.hpp"

namespace cts {

// Throws, with the cause and what to do, if the suite cannot run here.
Platform probe_cuda();

// Adds the driver's version, the links, BAR1 and MIG. Whatever NVML cannot say stays unknown.
void probe_nvml(Platform& platform);

}  // namespace cts
