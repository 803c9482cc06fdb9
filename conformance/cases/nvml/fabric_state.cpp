// NVML gives each GPU's state in the NVLink fabric, or says that it has none. Where the fabric is used, every
// registration has succeeded, and GPUs that NVLink joins are in one clique.
#include "kit/calls.hpp"
#include "kit/declaration.hpp"
#include "kit/nvml.hpp"

namespace cts::nvml_fabric_state {
namespace {

// As in NCCL, a GPU for which the query is refused has no fabric.
nvml::FabricInfo fabric_of(Rank& rank, int gpu) {
  nvml::FabricInfo info{.state = 0xff};
  const nvml::Result result = nvml::call(nvml::get_fabric_info, nvml::device_at(rank.pci(gpu)), &info);
  if (result != nvml::success) info = {};
  rank.check(
      "known_state", "nvml.fabric_state",
      that(because_of(nvml_output(NvmlReading::fabric_state, info.state, {gpu}), info.state <= nvml::fabric_completed),
           "one of the four states", "another number",
           "GPU " + std::to_string(gpu) + ": " + std::to_string(info.state)));
  // These differ between healthy machines of one kind, so they are no observations.
  if (gpu != 0) return info;
  rank.measure("gpu_0_query", result, "code");
  rank.measure("gpu_0_state", info.state, "code");
  rank.measure("gpu_0_status", info.status, "code");
  return info;
}

Finding is_registered(const nvml::FabricInfo& info, int gpu) {
  const bool has_ended = info.state == nvml::fabric_completed;
  const bool has_failed = info.status != nvml::success && info.status != nvml::not_supported;
  const char* unfinished = info.state == nvml::fabric_not_started ? "not started" : "still in progress";
  const Output seen = has_ended ? nvml_output(NvmlReading::fabric_status, info.status, {gpu})
                                : nvml_output(NvmlReading::fabric_state, info.state, {gpu});
  return that(because_of(seen, info.state == nvml::fabric_not_supported || (has_ended && !has_failed)),
              "registered, or no fabric", has_ended ? "failed" : unfinished,
              "GPU " + std::to_string(gpu) + ", status " + std::to_string(info.status));
}

bool are_joined(const Rank& rank, int from, int to) {
  int is_peer = 0;
  int status = -1;
  CTS_MUST(cudaDeviceCanAccessPeer(&is_peer, from, to));
  nvml::call(nvml::get_p2p_status, nvml::device_at(rank.pci(from)), nvml::device_at(rank.pci(to)),
             nvml::p2p_over_nvlink, &status);
  return is_peer == 1 && status == nvml::p2p_ok;
}

void asker(Rank& rank) {
  std::vector<nvml::FabricInfo> earlier;
  for (int gpu = 0; gpu < rank.gpus(); ++gpu) {
    const nvml::FabricInfo info = fabric_of(rank, gpu);
    // One GPU of a board, passed to a guest, needs no Fabric Manager unless it reaches other machines.
    if (!rank.has(Need::fabric) && !rank.supports("registered", Need::two_gpus)) return;
    rank.check("registered", "nvml.fabric_state", is_registered(info, gpu));
    for (int other = 0; other < gpu; ++other) {
      const nvml::FabricInfo& theirs = earlier.at(static_cast<std::size_t>(other));
      if (info.state != nvml::fabric_completed || theirs.state != info.state || !are_joined(rank, other, gpu)) continue;
      Fact is_one = same(nvml_output(NvmlReading::fabric_clique, theirs.clique, {other}),
                         nvml_output(NvmlReading::fabric_clique, info.clique, {gpu}));
      if (is_one && theirs.cluster != info.cluster) is_one = false;
      rank.check("one_clique", "nvml.fabric_state",
                 that(is_one, "the same cluster and clique", "different ones", Pair{other, gpu}.label()));
    }
    earlier.push_back(info);
  }
}

const Case declaration{{.id = "nvml.fabric_state",
                        .needs = {Need::nvml},
                        .shape = Shape::machine,
                        .claims = {"nvml.fabric_state"},
                        .roles = {{"asker", asker}},
                        .catches = {"fabric_state_unwritten", "fabric_registration_stuck", "fabric_registration_failed",
                                    "fabric_cliques_differ"}}};

}  // namespace
}  // namespace cts::nvml_fabric_state
