#include "kit/nvml.hpp"
#include "rank/probe.hpp"

namespace cts {
namespace {

constexpr unsigned most_nvlinks = 36;  // past a GPU's last link the query is refused
constexpr int remote_is_switch = 2;
constexpr int nvlink_capability = 2;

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
    if (nvml::call("nvmlDeviceGetNvLinkState", device, link, &active) != nvml::success || active == 0) continue;
    nvml::call("nvmlDeviceGetNvLinkRemoteDeviceType", device, link, &kind);
    if (kind == remote_is_switch) {
      ++links.to_switches;
    } else if (nvml::call("nvmlDeviceGetNvLinkRemotePciInfo_v2", device, link, &remote) == nvml::success) {
      ++links.to_gpus[fmt::format("{:04x}:{:02x}:{:02x}.0", remote.domain, remote.bus, remote.device)];
    }
  }
  return links;
}

// Two GPUs may hang on switches that are not joined, as in separate partitions.
bool nvlink_joins(nvml::Device one, nvml::Device other) {
  int status = 0;
  return nvml::call("nvmlDeviceGetP2PStatus", one, other, nvlink_capability, &status) != nvml::success || status == 0;
}

std::string pcie_label(nvml::Device one, nvml::Device other) {
  static const std::map<int, std::string> labels{{0, "PIX"},  {10, "PIX"},  {20, "PXB"},
                                                 {30, "PHB"}, {40, "NODE"}, {50, "SYS"}};
  int level = -1;
  if (one != nullptr && other != nullptr) nvml::call("nvmlDeviceGetTopologyCommonAncestor", one, other, &level);
  return labels.contains(level) ? labels.at(level) : std::string{unknown_link};
}

void describe_gpu(Gpu& gpu, nvml::Device device) {
  if (device == nullptr) return;
  unsigned index = 0;
  nvml::Bar1 bar1{};
  unsigned mig = 0;
  unsigned pending = 0;
  if (nvml::call("nvmlDeviceGetIndex", device, &index) == nvml::success) gpu.nvml_index = static_cast<int>(index);
  if (nvml::call("nvmlDeviceGetBAR1MemoryInfo", device, &bar1) == nvml::success) gpu.bar1_bytes = bar1.total;
  const nvml::Result asked = nvml::call("nvmlDeviceGetMigMode", device, &mig, &pending);
  if (asked == nvml::success || asked == nvml::not_supported) gpu.mig = mig != 0 ? Switch::on : Switch::off;
  if (gpu.mig == Switch::on) gpu.uuid.replace(0, 3, "MIG");  // as CUDA_VISIBLE_DEVICES spells it
}

}  // namespace

void probe_nvml(Platform& platform) {
  std::array<char, 80> version{};
  unsigned count = 0;
  nvml::call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  platform.driver = version.data();
  if (nvml::call("nvmlDeviceGetCount_v2", &count) == nvml::success) platform.gpus_in_nvml = static_cast<int>(count);

  std::vector<nvml::Device> devices;
  std::vector<NvLinks> nvlinks;
  bool lists_processes = true;
  for (Gpu& gpu : platform.gpus) {
    devices.push_back(nvml::device_at(gpu.pci));
    nvlinks.push_back(nvlinks_of(devices.back()));
    describe_gpu(gpu, devices.back());
    // This process has a context on every GPU, so an empty list means that entries are hidden.
    lists_processes =
        lists_processes && !nvml::processes_on(gpu.pci).value_or(std::vector<nvml::ProcessEntry>{}).empty();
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
