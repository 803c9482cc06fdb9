// Machines that are broken as real ones have been, each with the cause that it must be given.
#include <set>

#include "system/machine_files.hpp"

namespace cts {
namespace {

const std::string lost_writes = "loses_writes_between = [[0, 1]]\n";
const std::string redirected = lost_writes + "acs_redirect_above = [0, 1]\n";
const std::string translating = "iommu = \"DMA-FQ\"\n";

class Causes : public OnOwnMachines {
 protected:
  Ran deliver_on(const std::string& sim) { return run({"copy.peer_delivery", "--sim", sim, "--verbose"}); }

  [[nodiscard]] Json diagnosis() const { return results()["diagnosis"]; }
  [[nodiscard]] Json causes() const { return diagnosis()["causes"]; }
  [[nodiscard]] std::string steps() const { return joined(diagnosis()["next_steps"].get<Words>(), "\n"); }
};
using SlowCauses = Causes;

TEST_F(Causes, TwoGpusNeedNoHealthyPairToBlameAcs) {
  const Ran ran = deliver_on(machine(2, "PXB", redirected + translating));
  EXPECT_TRUE(ends(ran, 1, "no healthy pair to confirm it"));
  EXPECT_FALSE(has(ran.text, "not established"));
  EXPECT_EQ(diagnosis()["cause"], "acs_and_iommu");
  EXPECT_TRUE(has(steps(), "turn ACS off for 0000:40:00.0, 0000:40:01.0"));
  EXPECT_EQ(diagnosis()["common_gpus"], Json::array());

  EXPECT_TRUE(ends(ipc_cts({"report", folder(), "copy.peer_delivery", "--out", at("bug")}), 0));
  EXPECT_TRUE(has(read_text(at("bug/report.md"), mebibyte), "no healthy pair to confirm it"));
}

TEST_F(Causes, WithoutRootTheIommuComesBeforeTheCommandThatReadsAcs) {
  EXPECT_TRUE(ends(deliver_on(machine(2, "PXB", redirected + translating + "acs_readable = false")), 1));
  EXPECT_EQ(causes(), Json({"iommu", "acs_unread"}));
  EXPECT_TRUE(has(diagnosis()["next_steps"][0], "iommu=pt"));
  EXPECT_TRUE(has(diagnosis()["next_steps"][1], "lspci"));
}

TEST_F(Causes, AStepThatHasBeenTakenIsNotAdvised) {
  const Ran ran = deliver_on(machine(2, "PXB", redirected + "iommu = \"identity\""));
  EXPECT_EQ(causes(), Json({"acs"}));
  EXPECT_FALSE(has(ran.text, "iommu=pt"));
  deliver_on(machine(2, "PXB", lost_writes + translating));
  EXPECT_FALSE(has(steps(), "ACS"));
}

TEST_F(Causes, APartOfTheCasesGivesTheSameCause) {
  for (Words words : {Words{"--profile", "quick", "--fail-fast"}, Words{"copy.ipc_delivery"}}) {
    words.insert(words.end(), {"--sim", "pxb-4-acs"});
    const Ran ran = run(words);
    EXPECT_EQ(diagnosis()["cause"], "acs_and_iommu") << words.front();
    EXPECT_FALSE(has(ran.text, "no healthy pair"));
  }
}

TEST_F(Causes, AGpuThatIsInEveryFailingPairIsNamedInEveryWay) {
  const std::string sim = machine(3, "PHB", "loses_writes_between = [[2, 0], [2, 1]]\ndisplay_on = [2]");
  EXPECT_TRUE(ends(run({"copy.peer_delivery", "--sim", sim}, {{"CUDA_VISIBLE_DEVICES", "2,0,1"}}), 1,
                   "GPU 0 (0000:82:00.0, nvidia-smi 2), which is in every failing pair. It drives a display, and its "
                   "BAR1 is"));
  EXPECT_EQ(causes(), Json({"common_gpu"}));
  EXPECT_EQ(diagnosis()["common_gpus"], Json::array({0}));
}

TEST_F(Causes, AnErrorDuringACopyIsEvidenceAboutTheLink) {
  const Ran ran = run({"--verbose", "--profile", "quick", "--sim", machine(3, "NV18", "faults_between = [[0, 1]]")});
  EXPECT_TRUE(ends(ran, 1, "the GPU met the error while it carried out the transfer"));
  EXPECT_EQ(diagnosis()["cause"], "nvlink");
  EXPECT_FALSE(has(ran.text, "no data was lost"));
}

TEST_F(Causes, BadReadsFailOnlyWhatReads) {
  EXPECT_TRUE(ends(deliver_on(machine(2, "PIX", "bad_reads_between = [[0, 1]]")), 1, "all ones"));
  EXPECT_EQ(results()["pairs"][1]["mechanisms"]["kernel_load"], "fail");
  EXPECT_EQ(results()["pairs"][1]["mechanisms"]["kernel_store"], "pass");
}

TEST_F(Causes, RightDataUnderATranslatingIommuIsGreenWithACaution) {
  EXPECT_TRUE(ends(deliver_on(machine(2, "NODE", translating)), 0, "Caution"));
  EXPECT_EQ(causes(), Json({"iommu"}));
  EXPECT_EQ(diagnosis()["pairs"], Json::array());
  deliver_on(machine(2, "NV4", translating));
  EXPECT_EQ(diagnosis(), nullptr);
}

TEST_F(Causes, NvLinksThatGiveNoPeersAreNamed) {
  EXPECT_TRUE(ends(deliver_on(machine(2, "NV4", "peers = false")), 0, "GPU 1 (0000:81:00.0, nvidia-smi 1) are up"));
  EXPECT_EQ(causes(), Json({"nvlink_without_peers"}));
  EXPECT_TRUE(ends(deliver_on(machine(4, "NV18", "dead_nvlinks_on = [2]")), 0, "NVLinks are down on GPU 2 (0000:82"));
  EXPECT_EQ(causes(), Json({"nvlinks_down"}));
  for (const char* healthy : {"mig", "no-peer-2"}) {
    deliver_on(healthy);
    EXPECT_EQ(diagnosis(), nullptr) << healthy;
  }
}

TEST_F(Causes, AGuestOnAnOlderGpuIsToldOfRelaxedOrdering) {
  const std::string guest = lost_writes + "virtual_machine = true\n";
  EXPECT_TRUE(ends(deliver_on(machine(2, "PXB", guest + "architecture = 89")), 1, "PCIe relaxed ordering"));
  EXPECT_EQ(causes(), Json({"hypervisor", "relaxed_ordering"}));
  deliver_on(machine(2, "PXB", guest));
  EXPECT_EQ(causes(), Json({"hypervisor"}));
}

TEST_F(Causes, ArmGetsItsOwnParameterAndLogLines) {
  const Ran ran = deliver_on(machine(2, "PXB", redirected + translating + "arm = true"));
  EXPECT_TRUE(has(steps(), "iommu.passthrough=1"));
  EXPECT_TRUE(has(steps(), "SMMU"));
  for (const char* of_x86 : {"iommu=pt", "DMAR"}) EXPECT_FALSE(has(ran.text, of_x86));
}

TEST_F(Causes, WhatTheKernelLoggedAndTheLinksCountedIsEvidence) {
  const Ran ran = deliver_on(machine(2, "PXB", lost_writes + R"(link_errors_on = [1]
    kernel_log = ["NVRM: Xid (PCI:0000:81:00): 74, secret-job", "DMAR: [DMA Write] Request device [80:00.0] fault"])"));
  for (const char* evidence :
       {"logged Xid 74 for GPU 1", "logged an IOMMU fault for GPU 0", "12 corrected PCIe errors"})
    EXPECT_TRUE(has(ran.text, evidence));
  for (const char* unwanted : {"secret-job", "sudo dmesg"}) EXPECT_FALSE(has(ran.text, unwanted));
  EXPECT_TRUE(contains(causes().get<Words>(), std::string{"link_errors"}));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), "--verbose"}), 1, "logged Xid 74 for GPU 1"));
}

TEST_F(Causes, RefusedMulticastNamesTheFabricManager) {
  for (const char* fault : {"multicast_add_refused", "multicast_bind_refused"}) {
    EXPECT_TRUE(ends(run({"multicast.team", "--sim", machine(3, "NV18"), "--fault", fault, "--verbose"}), 1,
                     "NCCL_NVLS_ENABLE=0"));
    EXPECT_EQ(diagnosis()["cause"], "fabric_manager");
  }
}

TEST_F(Causes, RefusedMappingsNameABar1ThatIsTooSmall) {
  const std::string refusing = "refuses_between = [[0, 1]]\n";
  EXPECT_TRUE(ends(deliver_on(machine(2, "PHB", refusing + "bar1_mib = 32")), 1, "32 MiB for 256 MiB of memory"));
  EXPECT_EQ(causes(), Json({"small_bar1", "refused"}));
  EXPECT_TRUE(has(steps(), "Resizable BAR"));
  deliver_on(machine(2, "PHB", refusing));
  EXPECT_EQ(causes(), Json({"refused"}));
}

TEST_F(Causes, GeForceCardsThatClaimPcieAccessNameTheDriver) {
  const std::string cards = lost_writes + "gpu_name = \"NVIDIA GeForce RTX 3090\"";
  const Ran ran = deliver_on(machine(2, "PHB", cards));
  EXPECT_TRUE(ends(ran, 1, "the driver (simulated) claims peer access"));
  EXPECT_FALSE(has(ran.text, "not established"));
  EXPECT_EQ(causes(), Json({"geforce"}));
  deliver_on(machine(2, "NV4", cards));
  EXPECT_EQ(causes(), Json({"nvlink"}));
}

TEST_F(Causes, FabricHandlesThatAloneCannotBeImportedNameImex) {
  const std::string sim = machine(1, "X", "fabric = true\nimports_fabric_handles = false");
  for (const char* id : {"vmm.fabric_handle", "pool.fabric_handle"}) {
    EXPECT_TRUE(ends(run({id, "vmm.both_ways", "--sim", sim}), 1, "nvidia-imex-ctl -N"));
    EXPECT_EQ(causes(), Json({"imex"}));
  }
  EXPECT_TRUE(ends(run({"vmm.fabric_handle", "vmm.both_ways", "--sim", sim, "--fault", "vmm_import_refused"}), 1));
  EXPECT_EQ(diagnosis(), nullptr);
}

TEST_F(Causes, PeerAccessThatANewDriverWithholdsIsACaution) {
  const std::string variable = "CUDA_DISABLE_IOMMU_ACS_P2P_CAPABILITY_CHECK";
  const std::string no_peers = "peers = false\n";
  const std::string checking = "driver_cuda = 13050\n";
  for (const std::string& unsuited : {translating, std::string{"acs_redirect_above = [0]"}}) {
    EXPECT_TRUE(ends(deliver_on(machine(2, "PIX", (no_peers + checking).append(unsuited))), 0, variable));
    EXPECT_EQ(causes(), Json({"peers_withheld"}));
  }
  for (const std::string& lines : {checking, translating + "driver_cuda = 13040"}) {
    deliver_on(machine(2, "PIX", no_peers + lines));
    EXPECT_EQ(diagnosis(), nullptr) << lines;
  }
  const Ran overridden =
      run({"--verbose", "copy.peer_delivery", "--sim", machine(2, "PIX", checking + redirected)}, {{variable, "1"}});
  EXPECT_TRUE(ends(overridden, 1, "unset " + variable));
}

TEST_F(Causes, ADriverThatNoBuildRunsOnIsToldTheOldestThatWorks) {
  for (const char* line : {"ailment = \"old_driver\"", "driver_cuda = 12000"}) {
    const Ran ran = deliver_on(machine(1, "X", line));
    EXPECT_TRUE(ends(ran, 2, "530"));
    EXPECT_FALSE(has(ran.text, "use a build"));
  }
}

TEST_F(Causes, EachKnownErrorAtTheStartHasItsOwnAdvice) {
  for (const auto& [error, advice] : {std::pair{802, "nvidia-fabricmanager"},
                                      {803, "libcuda and the kernel module"},
                                      {804, "cuda-compat"},
                                      {805, "MPS daemon"},
                                      {999, "nvidia_uvm"}}) {
    EXPECT_TRUE(ends(deliver_on(machine(1, "X", fmt::format("start_error = {}", error))), 2, advice));
  }
}

TEST_F(Causes, AFailureOnOneGpuNamesWhatStandsBeforeTheDriver) {
  EXPECT_TRUE(ends(run({"memory.both_ways", "--sim", "single"}, with_trouble("cudaFree")), 1, "libtroubles.so"));
  EXPECT_EQ(causes(), Json({"preloaded_layer"}));
  run({"memory.both_ways", "--sim", machine(1, "X", "gvisor = true"), "--fault", "open_refused"});
  EXPECT_EQ(causes(), Json({"sandbox"}));
  run({"memory.both_ways", "--sim", machine(1, "X", "confidential_computing = true"), "--fault", "open_refused"});
  EXPECT_EQ(causes(), Json({"confidential_computing"}));
  run({"memory.both_ways", "--sim", "single", "--fault", "open_refused"});
  EXPECT_EQ(diagnosis(), nullptr);
}

TEST_F(Causes, ADeadRanksLastOutputIsShown) {
  EXPECT_TRUE(ends(run({"memory.both_ways", "--sim", "single"}, with_trouble("open_exits")), 1, "the layer gives up"));
  const Ran doctor = ipc_cts({"doctor", "--sim", "single", "--timeout", "60"}, with_trouble("open_exits"));
  EXPECT_TRUE(ends(doctor, 1, "the layer gives up"));
  EXPECT_TRUE(has(doctor.text, "Likely cause: a preloaded library (libtroubles.so)"));
}

TEST_F(SlowCauses, CompareNamesASlowPairAndANarrowLink) {
  const auto measure = [&](const std::string& lines) {
    const std::string sim = put("node.toml", machine_text(3, "PIX", lines));
    EXPECT_TRUE(ends(run({"cost.pair_bandwidth", "--sim", sim}), 0));
    return folder();
  };
  const std::string healthy = measure("");
  for (const auto& [lines, words] : {std::pair{"slow_between = [[1, 2]]", "slow copies on "},
                                     {"narrow_link_on = [1]", "(0000:81:00.0, nvidia-smi 1) is narrow: x4"}}) {
    const Ran compared = ipc_cts({"compare", healthy, measure(lines)});
    EXPECT_TRUE(has(compared.text, words));
    EXPECT_FALSE(has(compared.text, "THE SAME:"));
  }
}

TEST_F(SlowCauses, APairThatHasHungCostsOneDeadlineAndIsThenNotTried) {
  const std::string sim = machine(3, "PIX", "hangs_between = [[0, 1]]");
  EXPECT_TRUE(ends(run({"copy.*_delivery", "copy.data_then_flag", "--sim", sim, "--timeout", "4"}), 1, "not tried"));
  std::multiset<std::string> hung;
  int not_tried = 0;
  const Json stored = results();
  for (const Json& one_case : stored["cases"]) {
    for (const Json& check : one_case["checks"]) {
      if (check["status"] == "timeout") hung.insert(check["pair"].get<Pair>().label());
      not_tried += has(check["value"], "not tried") ? 1 : 0;
    }
    EXPECT_NE(one_case["status"], "pass") << one_case["id"];
  }
  EXPECT_EQ(hung, (std::multiset<std::string>{"0->1", "1->0"}));
  EXPECT_EQ(not_tried, 4);
}

}  // namespace
}  // namespace cts
