// Healthy machines that are not plain ones. All are simulated.
#include "system/commands.hpp"

namespace cts {
namespace {

class FalseAlarms : public Runs {
 protected:
  // One of the installed machines, with more keys.
  std::string variant_of(const std::string& machine, const std::string& keys) {
    return put("variant.toml", read_text(SOURCE_ROOT "/fixtures/machines/" + machine + ".toml", mebibyte) + keys);
  }

  [[nodiscard]] Json result_of(const std::string& id) const {
    for (const Json stored = results(); const Json& one_case : stored["cases"]) {
      if (one_case["id"] == id) return one_case;
    }
    return {{"status", "absent"}, {"checks", Json::array()}};
  }

  void expect_green(const std::string& machine, Words words = {}) {
    words.insert(words.end(), {"--sim", machine});
    EXPECT_TRUE(ends(run(words), 0, "sim-" + split(machine, ',')[0] + ".toml"));
    for (const Json stored = results(); const Json& one_case : stored["cases"]) {
      if (is_up_to_the_host(one_case["id"])) continue;
      for (const Json& check : one_case["checks"])
        EXPECT_FALSE(check["verdict"] == "noted" || check["status"] == "inconclusive") << one_case["id"] << check;
    }
  }
};
using SlowFalseAlarms = FalseAlarms;
using LongFalseAlarms = FalseAlarms;

TEST_F(FalseAlarms, GrantsThatOutliveAPoolAreFoundByOneCaseAndTroubleNoOther) {
  const std::string machine = variant_of("pxb-4", "pool_grants_linger = true\n");
  EXPECT_TRUE(ends(run({"copy.*_pool", "peer.pool_*", "--sim", machine}), 0));
  for (const char* id : {"copy.ipc_pool", "copy.peer_pool", "peer.pool_grants"})
    EXPECT_EQ(result_of(id)["status"], "pass") << id;
  EXPECT_EQ(check_named(result_of("peer.pool_reuse"), "first_pool")["status"], "pass");
  EXPECT_EQ(check_named(result_of("peer.pool_reuse"), "later_pool")["verdict"], "known");
}

TEST_F(FalseAlarms, UnderMpsOnlyADisruptiveRunKillsAClientInMidKernel) {
  EXPECT_TRUE(
      ends(run({"lifetime.recorder_killed", "--sim", "mps"}), 77, "can harm the other clients; add --disruptive"));
  EXPECT_TRUE(ends(run({"lifetime.recorder_killed", "--sim", "mps", "--disruptive"}), 0));
  EXPECT_EQ(result_of("lifetime.recorder_killed")["status"], "observed");
  EXPECT_TRUE(ends(ipc_cts({"run", "--resume", "--out", folder()}), 0));
  EXPECT_TRUE(ends(run({"isolation.other_user", "isolation.private_shm", "--sim", "mps"}), 77, "MPS server"));
}

TEST_F(FalseAlarms, MigInstancesArePeersThatShareNothingBetweenProcesses) {
  expect_green("mig", {"copy.*_delivery", "peer.lazy_close", "context.stays_on_one_gpu", "nvml.*"});
  EXPECT_EQ(results()["platform"]["gpus"][0]["pci"], results()["platform"]["gpus"][1]["pci"]);
  EXPECT_EQ(check_named(result_of("copy.peer_delivery"), "0->1/access_on")["status"], "pass");
  EXPECT_EQ(result_of("copy.ipc_delivery")["status"], "pass");
  EXPECT_TRUE(has(result_of("copy.ipc_delivery").dump(), "MIG has no IPC between instances"));
  EXPECT_EQ(result_of("peer.lazy_close")["status"], "unsupported");
}

TEST_F(SlowFalseAlarms, ThePairsThatMigSkipsDoNotCountAgainstABundle) {
  const Ran ran = ipc_cts({"certify", "--sim", "mig", "--out", at("bundle")});
  EXPECT_TRUE(has(ran.text, "cases: ipc_across_gpus"));
  EXPECT_FALSE(has(ran.text, "does not justify"));
}

TEST_F(FalseAlarms, AJetsonSharesEventsAndNotMemory) {
  expect_green("jetson", {"memory.both_ways", "event.query", "nvml.*"});
  EXPECT_TRUE(has(result_of("memory.both_ways").dump(), "shares events and not memory"));
  EXPECT_EQ(result_of("event.query")["status"], "pass");
}

TEST_F(FalseAlarms, PeerSlotsThatOthersHoldAreNoFailureEvenAmongHiddenGpus) {
  const std::string machine = variant_of(
      "pcie-10", "peers_held_by_others = [[0, 1], [0, 2], [0, 3], [0, 4], [0, 5], [0, 6], [0, 7], [0, 8]]\n");
  const Words ids{"copy.peer_delivery", "copy.ipc_delivery",      "copy.ipc_pool",
                  "copy.peer_pool",     "peer.lazy_owner_hidden", "peer.query_agrees"};
  Words words = ids;
  words.insert(words.end(), {"--sim", machine});
  EXPECT_TRUE(ends(run(words, {{"CUDA_VISIBLE_DEVICES", "0,9"}}), 2, "used up the limit on peers"));
  for (const auto& id : ids) EXPECT_EQ(result_of(id)["status"], "inconclusive") << id;
}

TEST_F(FalseAlarms, AFabricRegistrationMattersOnlyWhereTheFabricIsUsed) {
  const auto status_on = [&](const std::string& machine) {
    run({"nvml.fabric_state", "--sim", machine, "--fault", "fabric_registration_stuck"});
    return check_named(result_of("nvml.fabric_state"), "registered")["status"];
  };
  EXPECT_EQ(status_on("single"), "unsupported");
  EXPECT_EQ(status_on(variant_of("single", "fabric = true\n")), "fail");
  EXPECT_EQ(status_on("nvswitch-8"), "fail");
}

TEST_F(FalseAlarms, AnAllocatorNeedNotReuseAnAddress) {
  EXPECT_TRUE(
      ends(run({"memory.handle_after_reuse*", "--sim", put("m.toml", "format = 1\nlinks = [\"X SYS\", \"SYS X\"]\n")},
               with_trouble("addresses_are_not_reused")),
           0));
  EXPECT_EQ(check_named(result_of("memory.handle_after_reuse"), "small_differs")["status"], "observed");
}

TEST_F(FalseAlarms, AContainerMayForbidHostMemory) {
  EXPECT_TRUE(ends(run({"vmm.host_*", "--sim", put("m.toml", "format = 1\nlinks = [\"X SYS\", \"SYS X\"]\n"), "--fault",
                        "host_numa_refused", "--verbose"}),
                   0, "NCCL, host buffers"));
}

// A kernel that calls it makes each process on sm_120 reserve gigabytes. A sanitized tree has no code for that GPU.
TEST_F(SlowFalseAlarms, NoKernelNeedsTheDriversHelpForABulkCopy) {
  run({"context.peer_query", "--sim", "single"});
  if (std::stod(results()["platform"]["runtime"].get<std::string>()) < 12.8)
    GTEST_SKIP() << "It has no code for sm_120.";
  const std::string program = read_bytes(real_root + "/libexec/ipc-cts/ipc-cts-rank", 1024 * mebibyte);
  EXPECT_EQ(program.find("__cuda_syscall_cp_async_bulk_unicast"), std::string::npos);
}

TEST_F(SlowFalseAlarms, Mig) { expect_green("mig", multi_gpu_cases()); }
TEST_F(SlowFalseAlarms, Mps) { expect_green("mps", {"context.*", "isolation.*", "lifetime.*"}); }
TEST_F(SlowFalseAlarms, Jetson) { expect_green("jetson"); }

TEST_F(LongFalseAlarms, EveryCaseOnMigMpsAndJetson) {
  for (const std::string machine : {"mig", "mps", "jetson"}) expect_green(machine + ",work=deferred", {"--disruptive"});
}

}  // namespace
}  // namespace cts
