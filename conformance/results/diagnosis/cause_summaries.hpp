// A line on each cause that a diagnosis can name. A test holds the ids to the tables of causes.
#pragma once

#include <string_view>
#include <vector>

namespace cts {

struct CauseSummary {
  std::string_view id;
  std::string_view says;
  std::string_view remedy;  // at most 30 characters, for doctor's one line
};

inline const std::vector<CauseSummary> cause_summaries{
    // Pairs of GPUs fail.
    {"not_the_link", "Transfers that use no peer link fail too.", "try each GPU alone"},
    {"small_bar1", "Peer mappings are refused, and BAR1 is small.", "turn on Resizable BAR"},
    {"refused", "Calls are refused, and no data is lost.", "see nvidia-smi topo -p2p r"},
    {"import_only", "Only IPC fails; the links work within one process.", "report it to the vendor"},
    {"geforce", "GeForce cards claim PCIe peer access, and fail.", "install another driver"},
    {"acs", "The failing paths have ACS redirect.", "turn off PCIe ACS"},
    {"acs_and_iommu", "The same, and the IOMMU translates.", "turn off ACS or the IOMMU"},
    {"acs_unread", "ACS cannot be read on a failing path.", "run as root to read ACS"},
    {"iommu", "The IOMMU translates on bare metal, or logged faults.", "put the IOMMU in passthrough"},
    {"common_gpu", "One GPU is in every failing pair.", "swap the GPU with another"},
    {"nvlink", "NVLink pairs fail.", "see nvidia-smi nvlink --status"},
    {"hypervisor", "PCIe pairs fail in a virtual machine.", "tell whoever runs the host"},
    {"relaxed_ordering", "A guest's Ada or older GPUs get wrong data.", "turn off relaxed ordering"},
    {"pcie_path", "Some pairs fail, and nothing else fits.", "try another slot or firmware"},
    {"every_link", "All pairs fail, and nothing else fits.", "try another driver or firmware"},
    // The health of the links.
    {"missing_gpu", "NVML has a GPU that CUDA lacks.", "reset the GPU, or reboot"},
    {"fabric_manager", "The NVSwitch fabric is not ready, or refuses multicast.", "check nvidia-fabricmanager"},
    {"nvlink_without_peers", "NVLinks are up, with no peer access.", "reset the GPUs, or reboot"},
    {"nvlinks_down", "A GPU has too few NVLinks up.", "reset or service the GPU"},
    {"narrow_link", "A PCIe link lacks lanes under load.", "reseat the card"},
    {"low_link_generation", "A PCIe link stays below its generation.", "check the slot's speed setting"},
    {"slow_pair", "A pair is far slower than others like it.", "check the links between them"},
    {"peers_withheld", "The driver withholds peer access under ACS or an IOMMU.", "turn off ACS and the IOMMU"},
    {"link_errors", "A link had errors during the run.", "reseat the card"},
    // One GPU fails.
    {"seccomp", "A filter killed a process, or refuses `pidfd_getfd`.", "relax the seccomp profile"},
    {"ptrace_scope", "Yama refuses `pidfd_getfd`.", "ask for CAP_SYS_PTRACE"},
    {"shared_memory", "`/dev/shm` is missing, full or read-only.", "give it a usable /dev/shm"},
    {"imex", "Fabric handles cannot be imported.", "check the IMEX daemon"},
    {"process_numbers", "Sharing fails between PID namespaces, or `/proc` is another's.", "share a PID namespace"},
    {"confidential_computing", "That mode is on.", "see nvidia-smi conf-compute -q"},
    {"preloaded_layer", "A library is preloaded.", "try without the preload"},
    {"launcher", "The processes were started through `--launcher`.", "try without --launcher"},
    {"sandbox", "The processes run under gVisor or WSL.", "try outside the sandbox"},
    // CUDA does not start.
    {"no_driver", "libcuda does not load.", "install or mount the driver"},
    {"old_driver", "The driver is too old for this build.", "upgrade the driver"},
    {"driver_mismatch", "libcuda and the kernel module differ in version.", "reboot, or use host's libcuda"},
    {"forward_compatibility", "This GPU cannot use a forward-compatible libcuda.", "take cuda-compat off the path"},
    {"uvm_module", "`nvidia_uvm` may be missing or stuck.", "check /dev/nvidia-uvm"},
    {"driver_hangs", "The driver does not answer.", "see dmesg, or reboot"},
    {"driver_error", "CUDA does not start, with any other error.", "see dmesg and nvidia-smi"},
    {"no_gpu", "The driver shows no GPU.", "see nvidia-smi"},
    {"ecc_error", "GPU memory has an uncorrectable error.", "reset or replace the GPU"},
    {"gpu_unavailable", "The GPU is busy, or in an exclusive mode.", "see its mode and users"},
    {"gpu_memory", "Too little GPU memory is free.", "stop its other programs"},
    {"mps", "The MPS server refuses the process.", "see the MPS server's log"},
    {"visible_devices", "`CUDA_VISIBLE_DEVICES` is wrong.", "fix CUDA_VISIBLE_DEVICES"},
    {"open_files", "The limit on open files is too low.", "raise ulimit -n"},
    {"wrong_build", "This build has no code for the GPU.", "build it on this machine"},
};

}  // namespace cts
