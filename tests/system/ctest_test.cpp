#include "system/commands.hpp"

namespace cts {
namespace {

class Ctest : public WithScratch {
 protected:
  // From a scratch folder, as for a read-only installation.
  Ran ctest(Words words, Environment variables = {}, const std::string& root = real_root) {
    put("CTestTestfile.cmake", "subdirs(\"" + root + "\")\n");
    variables.insert({{"IPC_CTS_SIM", "single"}, {"IPC_CTS_OUT", at("results")}, {"PWD", at("")}});
    words.insert(words.begin(), {"ctest", "--test-dir", at(""), "--output-on-failure"});
    return execute(words, variables);
  }

  [[nodiscard]] Json stored(const std::string& name) const { return read_stored_json(at("results/" + name), 1); }
};

TEST_F(Ctest, SelectsByNameAndLabelInParallelWithJUnit) {
  EXPECT_TRUE(ends(ctest({"-L", "quick", "-E", "^event", "-j4", "--output-junit", at("junit.xml")}), 0,
                   "0 tests failed out of 5"));
  EXPECT_EQ(stored("plan.json")["cases"], Json({"memory.both_ways", "copy.ipc_delivery", "copy.peer_delivery"}));
  EXPECT_TRUE(has(read_text(at("junit.xml"), mebibyte), "memory.both_ways"));
  EXPECT_TRUE(ends(ctest({"-R", "open_twice", "-L", "memory", "--repeat", "until-fail:2"}), 0));
  EXPECT_EQ(stored("results.json")["cases"].size(), 2U);
  EXPECT_TRUE(fs::exists(at("results.previous/plan.json")));
}

TEST_F(Ctest, TakesItsFlagsFromVariables) {
  EXPECT_TRUE(ends(ctest({"-N"}, {{"IPC_CTS_PROFILE", "quick"}}), 0, "Total Tests: 6"));
  put("changed.toml", "format = 1\n[outcomes]\n\"memory.open_twice/third_close\" = { observed = \"cudaSuccess\" }\n");
  EXPECT_TRUE(ends(ctest({"-R", "memory.open_twice"}, {{"IPC_CTS_EXPECTED", "changed.toml"}}), 8,
                   "changed.toml:3 expects observed"));
}

TEST_F(Ctest, AnAllSkippedRunIsNotGreen) { EXPECT_TRUE(ends(ctest({"-R", "^peer.lazy"}), 8, "ALL UNSUPPORTED")); }

TEST_F(Ctest, APartlyLostRunIsNotGreen) {
  const Ran stopped = ctest({"-R", "harness.(fails|passes)", "--stop-on-failure"}, {}, harness_root);
  EXPECT_EQ(stopped.code, 8);
  const Words summary{harness_root + "/bin/ipc-cts", "ctest", "--out", at("results"), "summary"};
  EXPECT_TRUE(has(execute(summary).text, "never started"));
  ASSERT_TRUE(ends(ctest({"-R", "harness.(observes|passes)"}, {}, harness_root), 0));
  fs::remove(at("results/journals/harness.passes.jsonl"));
  EXPECT_TRUE(ends(execute(summary), 2, "never started"));
}

TEST_F(Ctest, AFailedSetUpDoesNotJudgeTheLastRunAgain) {
  ASSERT_TRUE(ends(ctest({"-R", "memory.both_ways"}), 0));
  EXPECT_TRUE(ends(ctest({"-R", "memory.both_ways"}, {{"CUDA_VISIBLE_DEVICES", ""}}), 8, "no case ran"));
}

TEST_F(Ctest, RunsFromAnInstalledTreeThatWasMovedUnderASpace) {
  ASSERT_TRUE(ends(execute({"cmake", "--install", real_root, "--prefix", at("first")}), 0));
  fs::rename(at("first"), at("moved here"));
  EXPECT_TRUE(ends(ctest({"-L", "quick"}, {}, at("moved here")), 0));
  EXPECT_TRUE(has(stored("results.json")["expected_file"], "moved here/share/ipc-cts/expected/sim-single.toml"));
  EXPECT_TRUE(has(execute({"ldd", at("moved here/libexec/ipc-cts/ipc-cts-rank")}).text,
                  "moved here/libexec/ipc-cts/../../lib/ipc-cts/libcudart.so"));
  EXPECT_FALSE(has(execute({"ldd", at("moved here/bin/ipc-cts")}).text, "cuda"));
}

}  // namespace
}  // namespace cts
