// Every fault against its cases.
#include <set>

#include "system/commands.hpp"

namespace cts {
namespace {

class SlowFaults : public Runs {
 protected:
  static Json survey(const std::string& machine, const Words& globs) {
    Words words{"faults", "--json", "--disruptive", "--sim", machine};
    words.insert(words.end(), globs.begin(), globs.end());
    const Ran ran = ipc_cts(words);
    Json matrix = parse_json(ran.text);
    EXPECT_EQ(ran.code, 0) << matrix["gaps"];
    return matrix;
  }
};

using LongFaults = SlowFaults;

TEST_F(SlowFaults, EveryFaultIsCaughtEveryCaseCatchesOneAndEveryIntegrityClaimTurns) {
  // Each case on the smallest machine that can run it. Those of the full profile take long.
  const Words several = multi_gpu_cases(true);
  std::set<std::string> cases;
  Words one;
  for (const CaseInfo& info : read_catalogue(real_root + "/share/ipc-cts/cases.json")) {
    if (info.profile == Profile::full) continue;
    cases.insert(info.id);
    if (!contains(several, info.id)) one.push_back(info.id);
  }
  std::set<std::string> faults;
  for (const Json& fault : parse_json(ipc_cts({"faults", "--list", "--json"}).text)) faults.insert(fault["name"]);
  std::set<std::string> claims;
  for (const Json listed = parse_json(ipc_cts({"claims", "--json"}).text); const Json& claim : listed["claims"]) {
    if (claim["kind"] == "integrity" && !claim["cases"].empty()) claims.insert(claim["id"]);
  }
  ASSERT_GT(claims.size(), 50U);
  const std::vector<std::pair<std::string, Words>> surveys{
      {"single", one},
      {put("two.toml", "format = 1\nlinks = [\"X NV2\", \"NV2 X\"]\n"), several},
      {"pxb-4", {"peer.lazy_third_gpu", "peer.second_peer"}},
      {"no-peer-2", {"peer.lazy_non_peer"}},
      {"pcie-10", {"peer.limit"}},
      {"nvswitch-8", {"*fabric*", "multicast.*", "nvml.p2p_status", "pool.imported_attributes*", "stream.reductions"}}};
  for (const auto& [machine, globs] : surveys) {
    for (const Json matrix = survey(machine, globs); const Json& trial : matrix["trials"]) {
      cases.erase(trial["case"]);
      faults.erase(trial["fault"]);
      for (const Json& claim : trial["claims"]) claims.erase(claim);
    }
  }
  const auto needs_privileges = [](const std::string& id) {
    return id.starts_with("isolation.") || id.starts_with("vmm.pidfd_getfd");
  };
  std::erase_if(cases, needs_privileges);
  for (const CaseInfo& info : read_catalogue(real_root + "/share/ipc-cts/cases.json")) {
    for (const auto& fault : info.profile == Profile::full || needs_privileges(info.id) ? info.catches : Words{})
      faults.erase(fault);
  }
  EXPECT_EQ(cases, std::set<std::string>{});
  EXPECT_EQ(faults, std::set<std::string>{});
  EXPECT_EQ(claims, std::set<std::string>{});
}

TEST_F(LongFaults, EveryFaultIsCaughtOnFourGpus) {
  for (const Json matrix = survey("pxb-4", {}); const std::string fault : matrix["faults_not_applicable"]) {
    const Words elsewhere{"size_cut_to_32_bits", "large_exportable_refused", "pidfd_getfd_denied",
                          "p2p_writes_disabled", "wide_reduction_is_narrow", "imported_pool_looks_exportable"};
    EXPECT_TRUE(contains(elsewhere, fault) || has(fault, "multicast") || has(fault, "fabric")) << fault;
  }
}

TEST_F(LongFaults, ASizeCutTo32BitsIsCaught) {
  const Ran ran = run({"copy.past_4_gib", "--sim", "single", "--fault", "size_cut_to_32_bits"});
  if (has(ran.text, "the simulator does not implement"))
    GTEST_SKIP() << "this host has no room for two buffers of 4 GiB";
  EXPECT_TRUE(ends(ran, 1, "the data never arrived"));
}

using FaultMatrix = Runs;

TEST_F(FaultMatrix, FailsForACaseThatCatchesNothing) {
  const Ran ran = execute({harness_root + "/bin/ipc-cts", "faults", "harness.passes", "--sim", "single"});
  EXPECT_TRUE(ends(ran, 1, "harness.passes catches no fault"));
  EXPECT_TRUE(has(ran.text, "no case names the fault wait_ignored"));
}

TEST_F(FaultMatrix, FailsForAFaultThatIsUncaughtOrNeverFires) {
  const Ran ran = execute({harness_root + "/bin/ipc-cts", "faults", "harness.careless", "--sim", "single"});
  EXPECT_TRUE(ends(ran, 1, "private_copy was not caught by harness.careless"));
  EXPECT_TRUE(has(ran.text, "wait_ignored never fired in harness.careless"));
}

TEST_F(FaultMatrix, ACaseThatTheSandboxAlreadyRefusesIsNotApplicable) {
  const Environment sandbox = with_trouble("pidfd_getfd_is_filtered");
  const Ran ran = ipc_cts({"faults", "vmm.pidfd_getfd_unaided", "vmm.remap", "--sim", "single", "--json"}, sandbox);
  EXPECT_EQ(ran.code, 0) << ran.text;
  EXPECT_EQ(parse_json(ran.text)["cases_not_applicable"], Json({"vmm.pidfd_getfd_unaided"}));
  EXPECT_TRUE(
      ends(run({"vmm.pidfd_getfd_unaided", "--sim", "single", "--verbose"}, sandbox), 0, "expandable_segments:False"));
  const Words against_hardware{"vmm.pidfd_getfd_unaided", "--sim", "single", "--expected",
                               SOURCE_ROOT "/expected/h200.toml"};
  EXPECT_TRUE(ends(run(against_hardware, sandbox), 1, "pidfd_getfd: Operation not permitted"));
}

TEST_F(FaultMatrix, FailsForAnIntegrityClaimThatNeverTurns) {
  const Ran ran = execute({harness_root + "/bin/ipc-cts", "faults", "harness.half_shown", "--sim", "single"});
  EXPECT_TRUE(ends(ran, 1, "no fault turned a check of the claim memset.sets"));
  EXPECT_FALSE(has(ran.text, "of the claim memcpy.copies"));
}

}  // namespace
}  // namespace cts
