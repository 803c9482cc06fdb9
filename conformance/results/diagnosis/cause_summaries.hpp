// A line on each cause that a diagnosis can name, for the reference. A test holds the ids to the tables of causes.
#pragma once

#include <string_view>
#include <vector>

namespace cts {

struct CauseSummary {
  std::string_view id;
  std::string_view says;
};

inline const std::vector<CauseSummary> cause_summaries{
    // Pairs of GPUs fail.
    {"not_the_link", "Transfers that use no peer link fail too."},
    {"small_bar1", "Peer mappings are refused, and BAR1 is small."},
    {"refused", "Calls are refused, and no data is lost."},
    {"import_only", "Only IPC fails; the links work within one process."},
    {"geforce", "GeForce cards claim PCIe peer access, and fail."},
    {"acs", "The failing paths have ACS redirect."},
    {"acs_and_iommu", "The same, and the IOMMU translates."},
    {"acs_unread", "ACS cannot be read on a failing path."},
    {"iommu", "The IOMMU translates on bare metal, or logged faults."},
    {"common_gpu", "One GPU is in every failing pair."},
    {"nvlink", "NVLink pairs fail."},
    {"hypervisor", "PCIe pairs fail in a virtual machine."},
    {"relaxed_ordering", "A guest's Ada or older GPUs get wrong data."},
    {"pcie_path", "Some pairs fail, and nothing else fits."},
    {"every_link", "All pairs fail, and nothing else fits."},
    // The health of the links.
    {"missing_gpu", "NVML has a GPU that CUDA lacks."},
    {"fabric_manager", "The NVSwitch fabric is not ready, or refuses multicast."},
    {"nvlink_without_peers", "NVLinks are up, with no peer access."},
    {"nvlinks_down", "A GPU has too few NVLinks up."},
    {"narrow_link", "A PCIe link lacks lanes under load."},
    {"low_link_generation", "A PCIe link stays below its generation."},
    {"slow_pair", "A pair is far slower than others like it."},
    {"peers_withheld", "The driver withholds peer access under ACS or an IOMMU."},
    {"link_errors", "A link had errors during the run."},
    // One GPU fails.
    {"seccomp", "A filter killed a process, or refuses `pidfd_getfd`."},
    {"ptrace_scope", "Yama refuses `pidfd_getfd`."},
    {"shared_memory", "`/dev/shm` is missing, full or read-only."},
    {"imex", "Fabric handles cannot be imported."},
    {"process_numbers", "Sharing fails between PID namespaces, or `/proc` is another's."},
    {"confidential_computing", "That mode is on."},
    {"preloaded_layer", "A library is preloaded."},
    {"launcher", "The processes were started through `--launcher`."},
    {"sandbox", "The processes run under gVisor or WSL."},
    // CUDA does not start.
    {"no_driver", "libcuda does not load."},
    {"old_driver", "The driver is too old for this build."},
    {"driver_mismatch", "libcuda and the kernel module differ in version."},
    {"forward_compatibility", "This GPU cannot use a forward-compatible libcuda."},
    {"uvm_module", "`nvidia_uvm` may be missing or stuck."},
    {"driver_hangs", "The driver does not answer."},
    {"driver_error", "CUDA does not start, with any other error."},
    {"no_gpu", "The driver shows no GPU."},
    {"ecc_error", "GPU memory has an uncorrectable error."},
    {"gpu_unavailable", "The GPU is busy, or in an exclusive mode."},
    {"gpu_memory", "Too little GPU memory is free."},
    {"mps", "The MPS server refuses the process."},
    {"visible_devices", "`CUDA_VISIBLE_DEVICES` is wrong."},
    {"open_files", "The limit on open files is too low."},
    {"wrong_build", "This build has no code for the GPU."},
};

}  // namespace cts
