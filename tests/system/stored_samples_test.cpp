// What release 0.3.0 stored, on simulated machines. Every later release must open all of it.
#include "system/reports.hpp"

namespace cts {
namespace {

class StoredBy030 : public Reports {
 protected:
  std::string unpacked(const std::string& kind) {
    const std::string archive = fmt::format("{}/tests/data/simulated-0.3.0-{}.tar.gz", SOURCE_ROOT, kind);
    EXPECT_TRUE(ends(execute({"tar", "-xzf", archive, "-C", at("")}), 0));
    return at(kind == "shared" ? "ipc-cts-shared" : kind);
  }

  void expect_a_script(const std::string& results, const std::string& id, const std::string& call) {
    const Ran ran = report(id, {}, results);
    ASSERT_TRUE(ends(ran, 0));
    EXPECT_FALSE(has(ran.text, "going on without"));
    EXPECT_TRUE(has_reproducer());
    EXPECT_TRUE(has(written("repro.cu"), call));
  }

  static constexpr const char* verdict_of_run = "RED: 4 cases failed.";
};

TEST_F(StoredBy030, ARunWithItsTracesAndItsExpectedFile) {
  const std::string stored = unpacked("run");
  const Ran judged = ipc_cts({"judge", stored});
  for (const char* part : {verdict_of_run, "2 cases failed as expected", "SIMULATED", "FAULT INJECTED: private_copy",
                           "Launcher: env", "against ours.toml"})
    EXPECT_TRUE(ends(judged, 1, part));
  expect_a_script(stored, "memory.both_ways", "cudaIpcOpenMemHandle(");
  EXPECT_TRUE(has(written("report.md"), "It showed in 2 of 2 runs"));
  EXPECT_TRUE(ends(report("memory.handle_after_reuse", {"--shrink"}, stored), 0, "It is shrunk"));
  fs::copy(stored + "/expected.toml", at("ours.toml"));
  EXPECT_TRUE(ends(ipc_cts({"record", stored, "--update", at("ours.toml"), "--reason", "why"}), 0));
  EXPECT_TRUE(ends(ipc_cts({"judge", stored, "--expected", at("ours.toml")}), 0));
  EXPECT_TRUE(ends(ipc_cts({"share", stored, "--out", at("new.tar.gz")}), 0));
}

TEST_F(StoredBy030, ASharedArchive) {
  const std::string stored = unpacked("shared");
  EXPECT_TRUE(ends(ipc_cts({"judge", stored}), 1, verdict_of_run));
  EXPECT_TRUE(ends(ipc_cts({"record", stored}), 0, "memory.both_ways/importer_write"));
  EXPECT_TRUE(ends(ipc_cts({"compare", stored, unpacked("run")}), 0, "2 runs alike in 3 of 3 cases"));
}

TEST_F(StoredBy030, ADoctorsFolder) {
  const std::string stored = unpacked("doctor");
  const Ran judged = ipc_cts({"judge", stored});
  for (const char* part : {"4 of 4 GPUs tested", "42 cases passed, 1 failed as expected and 2 were skipped",
                           "0 and 1: the data never arrived.", "RED: 1 case failed", "ACS redirect"})
    EXPECT_TRUE(ends(judged, 1, part));
  expect_a_script(stored, "copy.peer_delivery", "cudaSetDevice(1)");
}

TEST_F(StoredBy030, AnExploreFolderWithItsScript) {
  const std::string stored = unpacked("explore");
  EXPECT_TRUE(ends(ipc_cts({"judge", stored}), 1, "close.counted"));
  expect_a_script(stored, "explore.walk", "cudaIpcCloseMemHandle(");
  EXPECT_TRUE(has(written("report.md"), "It is shrunk from 47 steps to 6"));
}

TEST_F(StoredBy030, ABundleOfEditionTwo) {
  const std::string stored = unpacked("bundle");
  const Ran verified = ipc_cts({"verify", stored});
  for (const char* part : {"on sample-node", "Digest 6dd1443bf31bae57", "CERTIFICATE DENIED"})
    EXPECT_TRUE(ends(verified, 1, part));
  const Ran compared = ipc_cts({"compare", "--verify", "--json", stored});
  EXPECT_EQ(parse_json(compared.text)["nodes"][0]["denials"], Json({"the run was simulated, on the machine single"}));
  EXPECT_TRUE(ends(ipc_cts({"judge", stored}), 0, "GREEN"));
  expect_a_script(stored, "memory.handle_after_reuse", "cudaIpcGetMemHandle(");
}

}  // namespace
}  // namespace cts
