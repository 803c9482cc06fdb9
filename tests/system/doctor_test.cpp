#include "system/doctor.hpp"

#include "results/diagnosis/cause_summaries.hpp"

namespace cts {
namespace {

class SlowDoctor : public WithDoctor {
 protected:
  // Of a node on which no check runs.
  static void expect_every_format(const Words& words, const std::string& cause, const std::string& part) {
    const auto in = [&](const char* format) {
      Words all = words;
      all.insert(all.end(), {"--format", format});
      return doctor(all);
    };
    const Json answer = expect_verdict("unknown", words);
    EXPECT_EQ(answer["format"], 1);
    EXPECT_EQ(answer["diagnosis"]["cause"], cause);
    EXPECT_EQ(answer["clients"].size(), 13U);
    for (const Json& client : answer["clients"]) EXPECT_EQ(client["status"], "unknown");
    EXPECT_TRUE(ends(in("text"), 2, part));
    const Ran line = in("line");
    expect_one_short_line(line, 2, "unknown: [simulated] ");
    EXPECT_TRUE(
        has(line.text, fmt::format("; {}\n", std::ranges::find(cause_summaries, cause, &CauseSummary::id)->remedy)));
    EXPECT_TRUE(ends(in("nagios"), 3, "IPC-CTS UNKNOWN - "));
    EXPECT_TRUE(ends(in("prometheus"), 2, "ipc_cts_doctor_verdict{state=\"unknown\"} 1\n"));
  }

  static void expect_one_short_line(const Ran& ran, int code, const std::string& start) {
    EXPECT_TRUE(ends(ran, code));
    EXPECT_TRUE(ran.text.starts_with(start)) << ran.text;
    EXPECT_EQ(ran.text.find('\n'), ran.text.size() - 1);
    EXPECT_LE(ran.text.size(), 81U) << ran.text;
  }
};
using Doctor = SlowDoctor;
using LongDoctor = SlowDoctor;

const std::string bad_switch = "loses_writes_between = [[0, 1]]\nacs_redirect_above = [0, 1]\niommu = \"DMA-FQ\"\n";

// Under the sanitizers the simulator can take longer than the default deadline for one check.
TEST_F(Doctor, AHealthyGpuWorksAndNothingIsWritten) {
  make_folder(at("here"));
  const Ran ran = execute(
      {"sh", "-c", "cd \"$0\" && exec \"$1\" doctor --sim single --timeout 60", at("here"), real_root + "/bin/ipc-cts"},
      {{"TMPDIR", at("here")}, {"HOME", at("here")}});
  EXPECT_TRUE(ends(ran, 0, "works: no problem found"));
  for (const char* part : {"SIMULATED", "Peer access is absent", "No problem found for cuda-python, deepep, ",
                           "None of them was run here"})
    EXPECT_TRUE(has(ran.text, part));
  EXPECT_FALSE(has(ran.text, "checking"));
  EXPECT_FALSE(has(ran.text, "GB/s"));
  EXPECT_LE(std::ranges::count(ran.text, '\n'), 8);
  EXPECT_TRUE(entries_of(at("here")).empty());
}

TEST_F(Doctor, ABadLinkGetsItsCauseAndEachClientItsSettings) {
  const Json answer =
      expect_verdict("broken", {"--sim", machine(2, "PXB", bad_switch), "--timeout", "60", "--out", at("out")});
  EXPECT_EQ(answer["peer_access"], "broken");
  EXPECT_EQ(answer["diagnosis"]["cause"], "acs_and_iommu");
  EXPECT_EQ(advice_for(answer, "nccl"), "needs_setting NCCL_P2P_DISABLE=1");
  EXPECT_EQ(advice_for(answer, "vllm"),
            "needs_setting --disable-custom-all-reduce VLLM_ALLREDUCE_USE_SYMM_MEM=0 VLLM_ALLREDUCE_USE_FLASHINFER=0 "
            "--compilation-config.pass_config.fuse_allreduce_rms=false NCCL_P2P_DISABLE=1");
  EXPECT_EQ(
      advice_for(answer, "sglang"),
      "needs_setting --disable-custom-all-reduce --enforce-disable-flashinfer-allreduce-fusion NCCL_P2P_DISABLE=1");
  EXPECT_EQ(advice_for(answer, "mooncake"), "works");
  EXPECT_EQ(advice_for(answer, "pytorch"), "broken");

  EXPECT_EQ(read_stored_json(at("out/doctor.json"), 1), answer);
  EXPECT_TRUE(ends(ipc_cts({"judge", at("out")}), 1, "ACS redirect"));
  EXPECT_TRUE(ends(ipc_cts({"report", at("out"), "copy.peer_delivery", "--out", at("bug")}), 0));
  EXPECT_TRUE(ends(doctor({"--sim", "single", "--out", at("out")}), 2, "unknown"));
  EXPECT_EQ(read_stored_json(at("out/doctor.json"), 1), answer);
}

TEST_F(Doctor, EveryFormatIsGivenWhenCudaDoesNotStart) {
  expect_every_format({"--sim", machine(2, "NV4", "start_error = 802")}, "fabric_manager", "nvidia-fabricmanager");
  expect_every_format({"--sim", machine(1, "X", "ailment = \"no_driver\"")}, "no_driver", "Install the driver");
  expect_every_format({"--sim", machine(1, "X", "memory_mib = 700\ncontext_mib = 500")}, "gpu_unavailable",
                      "too little free GPU memory");
}

TEST_F(Doctor, AnUnknownClientOrRequirementIsNamed) {
  EXPECT_TRUE(
      has(expect_verdict("unknown", {"--sim", "single", "--for", "nccl,torch"})["reason"], "\"torch\" is no client"));
  EXPECT_TRUE(has(expect_verdict("unknown", {"--sim", "single", "--require", "gpu=8"})["reason"], "gpu"));
}

TEST_F(SlowDoctor, EveryFormatIsGivenWhenCudaHangs) {
  expect_every_format({"--sim", machine(1, "X", "ailment = \"hung\""), "--timeout", "1"}, "driver_hangs", "no answer");
}

TEST_F(SlowDoctor, EveryFormatTellsTheVerdict) {
  struct Node {
    std::string verdict, nagios;
    int code, nagios_code;
    std::string of_two_gpus;  // for the line, which must fit a cause in
    Words on_one_gpu;
    std::string line;
  };
  for (const Node& node : {Node{"works", "OK", 0, 0, "", {}, "no problem found on 2 GPUs\n"},
                           Node{"degraded",
                                "WARNING",
                                1,
                                1,
                                "narrow_link_on = [1]",
                                {"--require", "gpus=2"},
                                "the PCIe link of GPU 1 (0000:81:00.0, ...; reseat the card\n"},
                           Node{"broken",
                                "CRITICAL",
                                1,
                                2,
                                bad_switch,
                                {"--fault", "open_refused"},
                                "wrong data on 0->1, 1->0; turn off ACS or the IOMMU\n"}}) {
    const auto in = [&](const char* format) {
      Words words = node.on_one_gpu;
      words.insert(words.end(), {"--sim", machine(1, "X"), "--format", format});
      return doctor(words);
    };
    expect_one_short_line(doctor({"--sim", machine(2, "PXB", node.of_two_gpus), "--format", "line"}), node.code,
                          node.verdict + ": [simulated] " + node.line);
    EXPECT_TRUE(ends(in("nagios"), node.nagios_code, "IPC-CTS " + node.nagios + " - "));
    EXPECT_TRUE(
        ends(in("prometheus"), node.code, fmt::format("ipc_cts_doctor_verdict{{state=\"{}\"}} 1\n", node.verdict)));
  }
}

TEST_F(SlowDoctor, PromtoolAcceptsItsMetrics) {
  if (execute({"sh", "-c", "command -v promtool"}).code != 0) GTEST_SKIP() << "promtool is not installed";
  for (const auto& sim : {machine(3, "PXB", bad_switch), machine(1, "X"), machine(1, "X", "start_error = 802")}) {
    const Ran ran = doctor({"--sim", sim, "--format", "prometheus"});
    EXPECT_TRUE(has(ran.text, "ipc_cts_doctor_verdict{"));
    EXPECT_TRUE(ends(execute({"sh", "-c", "promtool check metrics <\"$0\"", put("metrics", ran.text)}), 0));
  }
}

TEST_F(SlowDoctor, HealthyMachinesWork) {
  for (const auto& [sim, peers] :
       {std::pair{"pxb-4", "works"}, {"pxb-4,work=deferred", "works"}, {"no-peer-2", "absent"}, {"mps", "absent"}}) {
    const Json answer = expect_verdict("works", {"--sim", sim, "--for", "nccl,vllm,openmpi"});
    EXPECT_EQ(answer["peer_access"], peers) << sim;
    EXPECT_EQ(answer["clients"].size(), 3U);
  }
  const Json mig = expect_verdict("works", {"--sim", "mig"});
  EXPECT_TRUE(has(mig["reason"], "no sharing between MIG instances"));
  EXPECT_EQ(advice_for(mig, "nccl"), "unknown");
  EXPECT_TRUE(ends(doctor({"--sim", machine(2, "NODE", "iommu = \"DMA\"")}), 0, "Caution: the data was right"));
}

TEST_F(SlowDoctor, ALackBreaksOnlyTheClientsThatNeedIt) {
  const Json laptop = expect_verdict("works", {"--sim", "laptop"});
  EXPECT_EQ(advice_for(laptop, "cuda-python"), "broken");
  EXPECT_EQ(advice_for(laptop, "openmpi"), "works");
  const Json jetson = expect_verdict("works", {"--sim", "jetson"});
  EXPECT_EQ(advice_for(jetson, "pytorch"), "broken");
  EXPECT_NE(advice_for(jetson, "nccl"), "broken");
  EXPECT_TRUE(
      has(expect_verdict("unknown", {"--sim", "no-peer-2", "--for", "nvshmem"})["reason"], "network transport"));
  EXPECT_TRUE(
      has(expect_verdict("degraded", {"--sim", "no-peer-2", "--for", "deepep"})["reason"], "needs peer access"));
}

TEST_F(SlowDoctor, TheGpusThatItOffersWorkTogether) {
  const Json answer = expect_verdict("broken", {"--sim", "pxb-4-acs"}, {{"CUDA_VISIBLE_DEVICES", "3,1,0"}});
  EXPECT_EQ(advice_for(answer, "pytorch"), "needs_setting CUDA_VISIBLE_DEVICES=3,1");
  EXPECT_TRUE(
      has(expect_verdict("works", {"--sim", "pxb-4-acs"}, {{"CUDA_VISIBLE_DEVICES", "3,1"}})["reason"], "2 GPUs"));
}

TEST_F(SlowDoctor, ASettingIsOfferedOnlyIfItsFallbackWorksAndItIsNotMade) {
  const std::string sim = machine(2, "PXB", bad_switch);
  for (const char* fault : {"host_register_refused", "registration_is_a_copy"})
    EXPECT_EQ(advice_for(expect_verdict("broken", {"--sim", sim, "--fault", fault}), "nccl"), "broken") << fault;
  EXPECT_EQ(advice_for(expect_verdict("broken", {"--sim", sim}, {{"NCCL_P2P_DISABLE", "1"}}), "nccl"), "works");
}

TEST_F(SlowDoctor, FaultsOnOneGpuBreakTheClientsThatMeetThem) {
  for (const auto& [fault, client] : {std::pair{"open_refused", "pytorch"},
                                      {"private_copy", "pytorch"},
                                      {"wait_ignored", "pytorch"},
                                      {"value_wait_ignored", "nvshmem"}}) {
    const Json answer = expect_verdict("broken", {"--sim", machine(1, "X"), "--fault", fault});
    EXPECT_NE(advice_for(answer, client), "works") << fault;
    EXPECT_EQ(advice_for(answer, "cuda-python"), "works") << fault;
  }
}

TEST_F(SlowDoctor, ReadingsSpeedsAndDemandsDegradeANode) {
  for (const auto& [sim, cause] : {std::pair{machine(2, "NV4", "peers = false"), "nvlink_without_peers"},
                                   {machine(3, "NV18", "dead_nvlinks_on = [2]"), "nvlinks_down"},
                                   {machine(3, "PIX", "slow_between = [[1, 2]]"), "slow_pair"}}) {
    EXPECT_EQ(expect_verdict("degraded", {"--sim", sim})["diagnosis"]["cause"], cause);
  }
  const std::string two = machine(2, "PIX");
  EXPECT_TRUE(has(expect_verdict("degraded", {"--sim", two, "--require", "gpus=3"})["reason"], "3 GPUs are required"));
  expect_verdict("degraded", {"--sim", two, "--require", "gpus=all"}, {{"CUDA_VISIBLE_DEVICES", "1"}});
  EXPECT_TRUE(has(expect_verdict("degraded", {"--sim", two, "--min-bandwidth", "9000"})["reason"], "0->1, 1->0"));
  expect_verdict("works", {"--sim", two, "--require", "gpus=2,peers=all", "--min-bandwidth", "0.001"});
}

TEST_F(SlowDoctor, ADirectCopyThatIsSlowerThanAStagedOneIsOnlyARemark) {
  EXPECT_TRUE(ends(doctor({"--sim", machine(2, "SYS", "slow_between = [[0, 1]]")}), 0,
                   "Copies on 0->1, 1->0 are over twice as fast through the host"));
}

TEST_F(SlowDoctor, AHangingLinkLeavesTheOthersTheirResults) {
  const Json answer = expect_verdict("broken", {"--sim", machine(3, "PIX", "hangs_between = [[0, 1]]" + small_gpus)});
  std::map<std::string, int> statuses;
  for (const Json& pair : answer["pairs"]) {
    if (pair["peers"] == true) ++statuses[pair["status"]];
  }
  EXPECT_EQ(statuses, (std::map<std::string, int>{{"timeout", 1}, {"inconclusive", 1}, {"pass", 4}}));
  EXPECT_EQ(advice_for(answer, "nccl"), "needs_setting NCCL_P2P_DISABLE=1");
}

TEST_F(SlowDoctor, EveryGpuSharesEachKindWithOrWithoutPeers) {
  for (const char* peers : {"peers = true", "peers = false"}) {
    const Json answer = expect_verdict("broken", {"--sim", machine(4, "PIX", peers + small_gpus)},
                                       with_trouble("event_opens_fail_on_gpu_2"));
    EXPECT_TRUE(has(answer["reason"], "cudaIpcOpenEventHandle is refused on GPU 2"));
    EXPECT_TRUE(has(answer["reason"], "the driver says: No room for the event)"));
  }
}

TEST_F(SlowDoctor, ThreeContextsOnAGpuAreEnough) {
  for (const char* link : {"PIX", "NV18"})
    expect_verdict("works", {"--sim", machine(3, link, "memory_mib = 790\ncontext_mib = 200")});
}

TEST_F(SlowDoctor, OnlyWrongDataIsCalledSo) {
  const Json answer = expect_verdict(
      "broken", {"--sim", machine(2, "PXB", small_gpus), "--fault", "pool_access_misreported", "--for", "nccl,vllm"});
  EXPECT_FALSE(has(answer.dump(), "data is lost"));
  EXPECT_TRUE(has(answer["reason"], "a documented promise fails"));
  EXPECT_TRUE(has(answer["remarks"].dump(), "none of these clients relies on"));
}

TEST_F(SlowDoctor, ProgressShowsOnATerminal) {
  const Ran ran = execute({"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", real_root + "/bin/ipc-cts",
                           "doctor", "--sim", machine(1, "X")},
                          {{"TERM", "xterm"}});
  EXPECT_TRUE(has(ran.text, "\r\x1b[K\x1b[?7lchecking memory.both_ways"));
}

TEST_F(LongDoctor, TwoBusyLoopsNeverDegradeAHealthyNode) {
  const Command loop{{"sh", "-c", "while :; do :; done"}};
  const Background one{loop};
  const Background other{loop};
  for (int trial = 0; trial < 20; ++trial) expect_verdict("works", {"--sim", "pxb-4"});
}

}  // namespace
}  // namespace cts
