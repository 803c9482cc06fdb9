// NVML answers NCCL's questions about reads and writes for every two GPUs, and for a GPU with itself. Where it says
// yes CUDA does too, and it says yes where NVLink joins them.
#include <algorithm>

#include "kit/calls.hpp"
#include "kit/declaration.hpp"
#include "kit/nvml.hpp"

namespace cts::nvml_p2p_status {
namespace {

// An error is a negative status.
Output status_of(Rank& rank, Pair pair, int capability) {
  int status = -1;
  const nvml::Result result = nvml::call(nvml::get_p2p_status, nvml::device_at(rank.pci(pair.source)),
                                         nvml::device_at(rank.pci(pair.destination)), capability, &status);
  const Output seen =
      nvml_output(NvmlReading::p2p_status, result == nvml::success ? status : -result, pair, capability);
  rank.check(
      "answers", "nvml.p2p_status",
      that(because_of(seen, result == nvml::success), "success", "the error " + std::to_string(result), pair.label()));
  return seen;
}

// The far ends of a GPU's active links.
struct Neighbours {
  bool has_switch = false;
  std::vector<nvml::Device> gpus;
};

Neighbours neighbours_of(nvml::Device device) {
  Neighbours found;
  for (unsigned link = 0; link < nvml::most_nvlinks; ++link) {
    int active = 0;
    int kind = -1;
    nvml::PciInfo remote{};
    if (nvml::call(nvml::get_nvlink_state, device, link, &active) != nvml::success || active == 0) continue;
    nvml::call(nvml::get_nvlink_remote_device_type, device, link, &kind);
    if (kind == nvml::remote_is_switch) {
      found.has_switch = true;
    } else if (nvml::call(nvml::get_nvlink_remote_pci_info, device, link, &remote) == nvml::success) {
      found.gpus.push_back(nvml::device_at(remote.address.data()));
    }
  }
  return found;
}

void asker(Rank& rank) {
  std::vector<Neighbours> neighbours;
  for (int gpu = 0; gpu < rank.gpus(); ++gpu) {
    for (const int capability : {nvml::p2p_read, nvml::p2p_write}) status_of(rank, {gpu, gpu}, capability);
    if (rank.gpus() > 1) neighbours.push_back(neighbours_of(nvml::device_at(rank.pci(gpu))));
  }
  if (!rank.supports("pairs", Need::two_gpus)) return;
  for (int from = 0; from < rank.gpus(); ++from) {
    for (int to = 0; to < rank.gpus(); ++to) {
      if (from == to) continue;
      const Pair pair{from, to};
      const Output reads = status_of(rank, pair, nvml::p2p_read);
      const Output writes = status_of(rank, pair, nvml::p2p_write);
      const Output status = reads.value == nvml::p2p_ok ? writes : reads;
      const bool is_allowed = status.value == nvml::p2p_ok;
      int is_peer = -1;
      CTS_MUST(cudaDeviceCanAccessPeer(&is_peer, from, to));
      // Not the converse: where only NVML says no, NCCL goes through the host.
      const Evidence differ{.left = status.operand,
                            .right = output(is_peer).operand,
                            .are_equal = false,
                            .relation = Relation::success_if};
      const bool agrees = !is_allowed || is_peer == 1;
      rank.check(
          "cuda_agrees", "nvml.p2p_status",
          that(Fact{agrees, agrees ? Evidence{} : differ}, "peers wherever NVML allows it", "no peers", pair.label()));
      const Neighbours& near = neighbours.at(static_cast<std::size_t>(from));
      const bool is_joined = (near.has_switch && neighbours.at(static_cast<std::size_t>(to)).has_switch) ||
                             std::count(near.gpus.begin(), near.gpus.end(), nvml::device_at(rank.pci(to))) > 0;
      if (!is_joined) continue;
      rank.check("allowed_over_nvlink", "nvml.p2p_status",
                 that(because_of(status, is_allowed), "allowed", "not allowed", pair.label()));
    }
  }
}

const Case declaration{{.id = "nvml.p2p_status",
                        .needs = {Need::nvml},
                        .shape = Shape::machine,
                        .claims = {"nvml.p2p_status"},
                        .roles = {{"asker", asker}},
                        .catches = {"p2p_status_refused", "cuda_denies_peers", "p2p_writes_disabled"}}};

}  // namespace
}  // namespace cts::nvml_p2p_status
