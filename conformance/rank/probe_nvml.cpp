#include "kit/nvml.hpp"
#include "rank/probe.hpp"

namespace cts {
namespace {

constexpr unsigned most_nvlinks = 36;  // past a GPU's last link the query is refused
constexpr int remote_is_switch = 2;
constexpr int nvlink_capability = 2;

[[noreturn]] void blame_nvml(const char* name, nvml::Result result) {
  fail("NVML does not answer: {} returned the error {}. Check `nvidia-smi` and the kernel log", name, result);
}

// Healthy machines refuse some of these questions with all kinds of codes, and the fact then stays unknown.
template <class... Arguments>
nvml::Result ask(const char* name, Arguments... arguments) {
  const nvml::Result result = nvml::call(name, arguments...);
  if (result == nvml::gpu_is_lost || result == nvml::reset_required || result == nvml::timeout)
    blame_nvml(name, result);
  return result;
}

// This answer decides which checks run, so only a plain "no" may count as one. WSL has no list, and no code for that.
bool lists_processes_on(nvml::Device device) {
  if (device == nullptr) return false;
  const char* name = "nvmlDeviceGetComputeRunningProcesses_v3";
  std::vector<nvml::ProcessEntry> entries(1024);
  auto count = static_cast<unsigned>(entries.size());
  const nvml::Result result = ask(name, device, &count, entries.data());
  // This process has a context on every GPU, so an empty list means that entries are hidden.
  if (result == nvml::success) return count > 0;
  if (result == nvml::not_supported || result == nvml::no_permission || result == nvml::function_not_found ||
      fs::exists("/dev/dxg"))
    return false;
  blame_nvml(name, result);
}

struct NvLinks {
  int to_switches = 0;
  std::map<std::string, int> to_gpus;
};

NvLinks nvlinks_of(nvml::Device device) {
  NvLinks links;
  for (unsigned link = 0; device != nullptr && link < most_nvlinks; ++link) {
    int active = 0;
    int kind = -1;
    nvml::PciInfo remote{};
    if (ask("nvmlDeviceGetNvLinkState", device, link, &active) != nvml::success || active == 0) continue;
    ask("nvmlDeviceGetNvLinkRemoteDeviceType", device, link, &kind);
    if (kind == remote_is_switch) {
      ++links.to_switches;
    } else if (ask("nvmlDeviceGetNvLinkRemotePciInfo_v2", device, link, &remote) == nvml::success) {
      ++links.to_gpus[fmt::format("{:04x}:{:02x}:{:02x}.0", remote.domain, remote.bus, remote.device)];
    }
  }
  return links;
}

// Two GPUs may hang on switches that are not joined, as in separate partitions.
bool nvlink_joins(nvml::Device one, nvml::Device other) {
  int status = 0;
  return ask("nvmlDeviceGetP2PStatus", one, other, nvlink_capability, &status) != nvml::success || status == 0;
}

std::string pcie_label(nvml::Device one, nvml::Device other) {
  static const std::map<int, std::string> labels{{0, "PIX"},  {10, "PIX"},  {20, "PXB"},
                                                 {30, "PHB"}, {40, "NODE"}, {50, "SYS"}};
  int level = -1;
  if (one != nullptr && other != nullptr) ask("nvmlDeviceGetTopologyCommonAncestor", one, other, &level);
  return labels.contains(level) ? labels.at(level) : std::string{unknown_link};
}

void describe_gpu(Gpu& gpu, nvml::Device device) {
  if (device == nullptr) return;
  unsigned index = 0;
  nvml::Bar1 bar1{};
  unsigned mig = 0;
  unsigned pending = 0;
  if (ask("nvmlDeviceGetIndex", device, &index) == nvml::success) gpu.nvml_index = static_cast<int>(index);
  if (ask("nvmlDeviceGetBAR1MemoryInfo", device, &bar1) == nvml::success) gpu.bar1_bytes = bar1.total;
  const nvml::Result asked = ask("nvmlDeviceGetMigMode", device, &mig, &pending);
  if (asked == nvml::success || asked == nvml::not_supported) gpu.mig = mig != 0 ? Switch::on : Switch::off;
  if (gpu.mig == Switch::on) gpu.uuid.replace(0, 3, "MIG");  // as CUDA_VISIBLE_DEVICES spells it
}

}  // namespace

void probe_nvml(Platform& platform) {
  std::array<char, 80> version{};
  unsigned count = 0;
  ask("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  platform.driver = version.data();
  if (ask("nvmlDeviceGetCount_v2", &count) == nvml::success) platform.gpus_in_nvml = static_cast<int>(count);

  std::vector<nvml::Device> devices;
  std::vector<NvLinks> nvlinks;
  bool lists_processes = true;
  for (Gpu& gpu : platform.gpus) {
    devices.push_back(nvml::device_at(gpu.pci));
    nvlinks.push_back(nvlinks_of(devices.back()));
    describe_gpu(gpu, devices.back());
    lists_processes &= lists_processes_on(devices.back());
  }
  platform.decide(Need::process_list, lists_processes && platform.gpu(0).mps != Switch::on,
                  "NVML does not list this process");

  platform.links = Matrix<std::string>(devices.size(), std::vector<std::string>(devices.size(), "X"));
  for (const Pair pair : platform.ordered_pairs()) {
    const auto from = static_cast<std::size_t>(pair.source);
    const auto to = static_cast<std::size_t>(pair.destination);
    const int switched = std::min(nvlinks[from].to_switches, nvlinks[to].to_switches);
    const int bonded = nvlinks[from].to_gpus[platform.gpus[to].pci] +
                       (switched > 0 && nvlink_joins(devices[from], devices[to]) ? switched : 0);
    platform.links[from][to] = bonded > 0 ? fmt::format("NV{}", bonded) : pcie_label(devices[from], devices[to]);
  }
  platform.probed_links = platform.links;
}

}  // namespace cts
