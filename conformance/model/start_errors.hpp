// The errors with which CUDA fails to start, and what each means. The probe and `explain` both give these.
#pragma once

#include "model/start_problem.hpp"

namespace cts {

struct StartError {
  std::vector<int> numbers;  // CUDA's
  StartCause cause;
  const char* why;  // It follows a clause that says what failed.
  const char* step;
};

// clang-format off
inline const std::vector<StartError> start_errors{
    {{802}, StartCause::fabric_manager, "which on a machine with NVSwitch means that the Fabric Manager is not ready",
     "Check `systemctl status nvidia-fabricmanager` and /var/log/fabricmanager.log; its version must be the driver's"},
    {{803}, StartCause::driver_mismatch, "because libcuda and the kernel module are of different versions",
     "After a driver upgrade, reboot. In a container, remove any libcuda that the image brings"},
    {{804}, StartCause::forward_compatibility, "because this GPU cannot use a forward-compatible libcuda",
     "Take the cuda-compat folder off the library path, or after a driver upgrade, reboot"},
    {{999}, StartCause::uvm_module, "which often means that the nvidia_uvm module is missing or stuck",
     "Check that /dev/nvidia-uvm exists and is passed to this container. After a suspend, have the module loaded again"},
    {{46}, StartCause::gpu_unavailable, "because the GPU is busy or unavailable",
     "Check its compute mode, its MIG mode and its other processes in `nvidia-smi`"},
    {{214}, StartCause::ecc_error, "because the GPU's memory has an uncorrectable error",
     "Check `nvidia-smi -q -d ECC,ROW_REMAPPER`; the GPU needs a reset, or to be replaced"},
    {{805, 806, 807, 808, 809}, StartCause::mps, "because the MPS server does not take this process",
     "Check CUDA_MPS_PIPE_DIRECTORY, and the logs of the MPS daemon and server"},
    {{101}, StartCause::visible_devices, "which a wrong CUDA_VISIBLE_DEVICES can cause", "Name each GPU in it once"},
};
// clang-format on

}  // namespace cts
