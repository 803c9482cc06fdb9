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

TEST_F(SlowFaults, EveryFaultIsCaughtAndEveryCaseCatchesOne) {
  const Json most = survey("pxb-4", {});
  EXPECT_EQ(most["faults_not_applicable"], Json({"size_cut_to_32_bits"}));
  // The cases that pxb-4 cannot run, each on a machine that can.
  std::set<std::string> untried = most["cases_not_applicable"];
  const std::vector<std::pair<std::string, Words>> others{
      {"no-peer-2", {"peer.lazy_non_peer"}}, {"pcie-10", {"peer.limit"}}, {"nvswitch-8", {"*fabric*"}}};
  for (const auto& [machine, globs] : others) {
    const Json matrix = survey(machine, globs);
    for (const Json& trial : matrix["trials"]) untried.erase(trial["case"]);
  }
  std::erase_if(untried, [](const std::string& id) {
    return id.starts_with("isolation.") || id == "vmm.pidfd_getfd";
  });  // need privileges
  EXPECT_EQ(untried, std::set<std::string>{"copy.past_4_gib"});
}

TEST_F(SlowFaults, ASizeCutTo32BitsIsCaught) {
  const Ran ran = run({"copy.past_4_gib", "--sim", "single", "--fault", "size_cut_to_32_bits"});
  if (has(ran.text, "the simulator does not implement"))
    GTEST_SKIP() << "this host has no room for two buffers of 4 GiB";
  EXPECT_TRUE(ends(ran, 1, "untouched poison"));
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

}  // namespace
}  // namespace cts
