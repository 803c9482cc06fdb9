// What `doctor` tells each client, and that it holds when it is taken.
#include <random>

#include "system/doctor.hpp"

namespace cts {
namespace {

class SlowAdvice : public WithDoctor {
 protected:
  Words on(int gpus, const std::string& link, const std::string& lines = "", const std::string& fault = "") {
    Words words{"--sim", machine(gpus, link, lines + small_gpus)};
    if (!fault.empty()) words.insert(words.end(), {"--fault", fault});
    return words;
  }

  static Json ask(Words words, const Environment& variables = {}) {
    words.insert(words.end(), {"--format", "json"});
    return parse_json(doctor(words, variables).text);
  }

  // Nothing if one of them is a flag, which `doctor` cannot be given.
  static std::optional<Environment> variables_in(const Json& settings) {
    Environment variables;
    for (const std::string setting : settings) {
      if (setting.starts_with('-')) return std::nullopt;
      const std::string word = shell_words(setting).value().at(0);
      variables[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    return variables;
  }

  // Gives how many pieces of advice it took.
  static int take_advice(const Words& words, std::mt19937& random) {
    const Json answer = ask(words);
    int taken = 0;
    if (!answer["sound_gpus"].is_null()) {
      expect_verdict("works", words, variables_in(Json::array({answer["sound_gpus"]})).value());
      ++taken;
    }
    std::vector<Json> advised;
    for (const Json& client : answer["clients"]) {
      if (client["status"] == "needs_setting" && variables_in(client["settings"])) advised.push_back(client);
    }
    if (advised.empty()) return taken;
    const Json& client = advised[random() % advised.size()];
    EXPECT_EQ(advice_for(ask(words, variables_in(client["settings"]).value()), client["name"]), "works")
        << shell_line(words) << client["settings"];
    return taken + 1;
  }

  // Three or four GPUs in two groups, with a bad link or a fault or both.
  Words draw_machine(std::mt19937& random) {
    const auto pick = [&](const Words& choices) { return choices[random() % choices.size()]; };
    const int gpus = 3 + static_cast<int>(random() % 2);
    const std::string near = pick({"NV4", "PIX", "PXB"});
    const std::string far = pick({near, "SYS"});
    Words rows;
    for (int row = 0; row < gpus; ++row) {
      Words cells;
      for (int column = 0; column < gpus; ++column)
        cells.push_back(row == column ? "X" : row / 2 == column / 2 ? near : far);
      rows.push_back('"' + joined(cells, " ") + '"');
    }
    std::string text = fmt::format("format = 1\nlinks = [{}]{}", joined(rows), small_gpus);
    const auto trouble = random() % 4;
    if (trouble != 0) {
      const int one = static_cast<int>(random() % 2);
      text += fmt::format("{}_between = [[{}, {}]]\n", pick({"loses_writes", "bad_reads", "faults"}), one,
                          one + 1 + static_cast<int>(random() % 2) * (gpus - 2 - one));
    }
    Words words{"--sim", put(fmt::format("drawn-{}.toml", ++drawn_), text)};
    if (trouble < 2) words.insert(words.end(), {"--fault", pick(faults_)});
    return words;
  }

  void take_advice_on_drawn_machines(unsigned seed, int count) {
    for (const Json& fault : parse_json(ipc_cts({"faults", "--list", "--json"}).text)) {
      if (fault["symptom"] != "hang") faults_.push_back(fault["name"]);
    }
    std::mt19937 random{seed};
    int taken = 0;
    while (count-- > 0) taken += take_advice(draw_machine(random), random);
    EXPECT_GE(taken, 3);
  }

 private:
  Words faults_;
  int drawn_ = 0;
};
using LongAdvice = SlowAdvice;

TEST_F(SlowAdvice, HoldsWhenItIsTaken) { take_advice_on_drawn_machines(1, 4); }
TEST_F(LongAdvice, HoldsWhenItIsTaken) { take_advice_on_drawn_machines(2, 80); }

TEST_F(SlowAdvice, NoGpusAreOfferedThatFailToo) {
  for (const char* fault : {"cuda_denies_peers", "ordering_ignored", "pool_access_misreported", "lost_on_one_link"})
    EXPECT_EQ(ask(on(3, "PXB", "", fault))["sound_gpus"], nullptr) << fault;
}

TEST_F(SlowAdvice, AnOptInFeatureCountsOnlyIfAVariableTurnsItOn) {
  Words words = on(1, "X");
  words.insert(words.end(), {"--for", "pytorch,nccl,ucx"});
  Environment variables = with_trouble("pidfd_getfd_is_filtered");
  const Ran ran = doctor(words, variables);
  EXPECT_TRUE(ends(ran, 0, "do not use: sharing expandable segments (vmm.pidfd_getfd_unaided"));
  EXPECT_TRUE(has(ran.text, "seccomp"));
  variables["PYTORCH_ALLOC_CONF"] = "max_split_size_mb:64, expandable_segments: True";
  EXPECT_EQ(advice_for(expect_verdict("degraded", words, variables), "pytorch"),
            "needs_setting PYTORCH_ALLOC_CONF=max_split_size_mb:64,expandable_segments:False");
}

TEST_F(SlowAdvice, NcclDoesWithoutHostMemoryOnlyIfEveryRankDoes) {
  const Json everywhere = expect_verdict("works", on(2, "SYS", "", "host_numa_refused"));
  EXPECT_EQ(advice_for(everywhere, "nccl"), "works");
  EXPECT_TRUE(has(everywhere["remarks"].dump(), "NCCL does without host buffers"));
  EXPECT_EQ(advice_for(expect_verdict("works", on(2, "SYS", "", "host_numa_refused_on_gpu_1")), "nccl"),
            "needs_setting NCCL_CUMEM_HOST_ENABLE=0");
}

TEST_F(SlowAdvice, HostMemoryMustImportOnAGpuThatIsNoPeerIfTheDriverIsNewEnough) {
  for (const auto& [driver, advice] : {std::pair{12080, "needs_setting NCCL_CUMEM_HOST_ENABLE=0"}, {12040, "works"}}) {
    const std::string lines = fmt::format("peers = false\ndriver_cuda = {}", driver);
    EXPECT_EQ(advice_for(expect_verdict("works", on(2, "SYS", lines, "host_import_refused_on_other_gpus")), "nccl"),
              advice);
  }
}

TEST_F(SlowAdvice, NcclMustFitInSharedMemory) {
  const std::string docker = "peers = false\nshm_mib = 64";
  const Json refused = ask(on(4, "SYS", docker, "host_numa_refused"));
  EXPECT_EQ(advice_for(refused, "nccl"), "needs_setting --shm-size=4g");
  EXPECT_TRUE(has(refused["clients"].dump(),
                  "at least 72 MiB in /dev/shm, which has 64 free; in Kubernetes, mount an emptyDir"));
  const Json offered = ask(on(4, "SYS", docker));
  EXPECT_EQ(advice_for(offered, "nccl"), "works");
  EXPECT_EQ(advice_for(offered, "sglang"), "needs_setting --shm-size=4g");  // It turns cuMemCreate off.
  EXPECT_EQ(advice_for(ask(on(4, "SYS", docker), {{"NCCL_CUMEM_HOST_ENABLE", "0"}}), "nccl"),
            "needs_setting --shm-size=4g");
  EXPECT_EQ(advice_for(ask(on(2, "SYS", docker, "host_numa_refused")), "nccl"), "works");
}

TEST_F(SlowAdvice, TwoRanksOfNcclWithoutVmmDoNotFitInDockersSharedMemory) {
  Environment variables{{"NCCL_CUMEM_ENABLE", "0"}};
  EXPECT_EQ(advice_for(ask(on(2, "NV4", "shm_mib = 64"), variables), "nccl"), "needs_setting --shm-size=2g");
  EXPECT_EQ(advice_for(ask(on(1, "X", "shm_mib = 64"), variables), "nccl"), "works");
  variables["NCCL_MULTI_RANK_GPU_ENABLE"] = "1";
  EXPECT_EQ(advice_for(ask(on(1, "X", "shm_mib = 64"), variables), "nccl"), "needs_setting --shm-size=1g");
}

TEST_F(SlowAdvice, NcclIsSentBackToVmmIfOnlyThatWorks) {
  EXPECT_EQ(advice_for(ask(on(1, "X", "", "open_refused"), {{"NCCL_CUMEM_ENABLE", "0"}}), "nccl"),
            "needs_setting NCCL_CUMEM_ENABLE=1");
}

TEST_F(SlowAdvice, MpiNeedsNoPool) {
  const Json answer = ask(on(1, "X", "", "pool_creation_refused"));
  for (const char* client : {"openmpi", "ucx"}) EXPECT_EQ(advice_for(answer, client), "works");
  EXPECT_EQ(advice_for(answer, "cuda-python"), "broken");
}

TEST_F(SlowAdvice, NvlinkSharpNeedsItsOwnSwitchAlsoThroughPytorch) {
  const Json answer = expect_verdict("broken", on(3, "NV18", "", "multicast_bind_refused"));
  for (const char* client : {"nccl", "pytorch"})
    EXPECT_EQ(advice_for(answer, client), "needs_setting NCCL_NVLS_ENABLE=0");
  EXPECT_EQ(advice_for(answer, "sglang"), "works");
  EXPECT_EQ(answer["diagnosis"]["cause"], "fabric_manager");
  EXPECT_EQ(advice_for(ask(on(3, "NV18", "", "vmm_import_refused")), "nccl"),
            "needs_setting NCCL_CUMEM_ENABLE=0 NCCL_NVLS_ENABLE=0");
}

TEST_F(SlowAdvice, AClusterWithoutAnImexChannelStopsNvshmem) {
  const Json cluster = expect_verdict("works", on(3, "NV18", "cluster = true"));
  EXPECT_EQ(advice_for(cluster, "nvshmem"), "needs_setting NVSHMEM_DISABLE_MNNVL=1");
  EXPECT_EQ(advice_for(cluster, "nccl"), "works");
  EXPECT_TRUE(has(cluster["remarks"].dump(), "several nodes needs NCCL_MNNVL_ENABLE=0"));
  const Json hgx = expect_verdict("works", on(3, "NV18"));
  EXPECT_EQ(advice_for(hgx, "nvshmem"), "works");
  EXPECT_TRUE(hgx["remarks"].empty());
}

TEST_F(SlowAdvice, SoundNvlinksAreKept) {
  const std::string sim = put("m.toml", R"(format = 1
links = ["X NV4 SYS", "NV4 X SYS", "SYS SYS X"]
loses_writes_between = [[0, 2], [1, 2]])" + small_gpus);
  EXPECT_EQ(advice_for(ask({"--sim", sim}), "nccl"), "needs_setting NCCL_P2P_LEVEL=NVL");
  EXPECT_EQ(advice_for(ask({"--sim", sim}, {{"NCCL_P2P_LEVEL", "NVL"}}), "nccl"), "works");
}

}  // namespace
}  // namespace cts
