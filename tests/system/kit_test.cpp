// What the kit does for every case: latches, weakened twins and clean-up.
#include "system/commands.hpp"

namespace cts {
namespace {

class SlowLatches : public Runs {
 protected:
  // A deadline that the latch outlasts. With it, a round that waited for the latch again would be `stalled`.
  Json again_with_a_short_deadline(const Environment& variables = {}) {
    const std::string plan = folder() + "/plan.json";
    write_file(plan, replaced(read_bytes(plan, mebibyte), R"("timeout": 60.0)", R"("timeout": 5.0)"));
    ipc_cts({"run", "--resume", "--out", folder()}, variables);
    return results()["cases"][1];
  }
};

TEST_F(SlowLatches, AWaitThatBlocksTheHostIsNamedAndIsNotWaitedForAgain) {
  const std::string finding = "cudaStreamWaitEvent: did not return while a stream was held";
  EXPECT_TRUE(
      ends(run({"event.chain", "event.stream_wait", "--fail-fast", "--sim", "single", "--fault", "wait_blocks_host"}),
           1, finding));
  const Json later = check_named(again_with_a_short_deadline(), "0->0/completed");
  EXPECT_EQ(later["status"], "timeout");
  EXPECT_EQ(later["value"], finding);
  EXPECT_EQ(later["rank"], "consumer");
  ASSERT_TRUE(ends(ipc_cts({"report", folder(), "event.stream_wait", "--out", at("bug")}), 0));
  EXPECT_TRUE(has(read_text(at("bug/repro.cu"), mebibyte), "    watch(10);\n    cudaStreamWaitEvent(stream_"));
}

TEST_F(SlowLatches, SynchronousLaunchesAreNoFaultAndNoPass) {
  const Environment blocking = with_trouble("launches_block");
  EXPECT_TRUE(ends(run({"event.query", "event.stream_wait", "--fail-fast", "--sim", "single"}, blocking), 2,
                   "CUDA_LAUNCH_BLOCKING"));
  EXPECT_EQ(again_with_a_short_deadline(blocking)["status"], "inconclusive");
}

using TwinReports = Runs;

TEST_F(TwinReports, GiveEachFigureAndSayWhereAPassShowsLittle) {
  const Ran ran = run({"harness.twins", "--sim", "no-peer-2"}, {}, harness_root);
  const std::string page = read_text(folder() + "/report.html", 8 * mebibyte);
  for (const char* line : {"failed in 21 of 300 messages", "never failed in 300 messages, so a pass shows little",
                           "failed in 10 of 300 messages, but never on 1 of 3 pairs"}) {
    EXPECT_TRUE(ends(ran, 0, line));
    EXPECT_TRUE(has(page, line));
  }
  const Json twins = results()["cases"][0]["weakened_twins"];
  EXPECT_EQ(twins.size(), 9U);
  EXPECT_TRUE(contains(twins, Json{{"check", "0->1/between_gpus"},
                                   {"pair", Pair{0, 1}},
                                   {"failures", 5},
                                   {"messages", 100},
                                   {"pass_shows_little", false}}));
  EXPECT_TRUE(contains(twins, Json{{"check", "0->0/between_gpus"},
                                   {"pair", Pair{0, 0}},
                                   {"failures", 0},
                                   {"messages", 100},
                                   {"pass_shows_little", true}}));
  const Ran recorded = execute({harness_root + "/bin/ipc-cts", "record", folder()});
  EXPECT_TRUE(ends(recorded, 0, "harness.twins"));
  EXPECT_FALSE(has(recorded.text, "observed"));
}

// A close, free or destroy that fails where no case looks at its result.
using CleanUp = Runs;

TEST_F(CleanUp, ThatFailsIsAFindingAndCostsNoOtherCheck) {
  EXPECT_TRUE(ends(run({"memory.many_handles", "--sim", "single", "--fault", "close_refused"}), 1,
                   "cudaIpcCloseMemHandle: cudaErrorInvalidValue"));
  const Json one_case = results()["cases"][0];
  EXPECT_EQ(check_named(one_case, "importer_clean_up")["status"], "blocked");
  EXPECT_EQ(check_named(one_case, "writes")["status"], "pass");
}

TEST_F(CleanUp, IsJudgedForEveryKindOfObject) {
  for (const auto& [id, call] : {std::pair{"memory.both_ways", "cudaFree"},
                                 {"event.query", "cudaEventDestroy"},
                                 {"event.query", "cudaStreamDestroy"},
                                 {"pool.both_ways", "cudaMemPoolDestroy"},
                                 {"vmm.both_ways", "cuMemRelease"},
                                 {"vmm.both_ways", "cuMemUnmap"},
                                 {"vmm.both_ways", "cuMemAddressFree"}}) {
    EXPECT_TRUE(ends(run({id, "--sim", "single"}, with_trouble(call)), 1, std::string{"seen     "} + call + ": "));
  }
}

TEST_F(CleanUp, ThatFailsKeepsItsPairFromBeingCalledRight) {
  EXPECT_TRUE(ends(run({"copy.*_delivery", "--sim", "pxb-4-acs", "--verbose"}, with_trouble("closes_fail_on_gpu_3")), 1,
                   "right: 0->2, 0->3, 1->2, 1->3, 2->0, 2->1, 2->3 (links"));
}

}  // namespace

}  // namespace cts
