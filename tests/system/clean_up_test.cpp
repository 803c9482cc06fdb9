// A close, free or destroy that fails where no case looks at its result.
#include "system/commands.hpp"

namespace cts {
namespace {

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
  EXPECT_TRUE(ends(run({"copy.*_delivery", "--sim", "pxb-4-acs"}, with_trouble("closes_fail_on_gpu_3")), 1,
                   "right: 0->2, 0->3, 1->2, 1->3, 2->0, 2->1, 2->3 (links"));
}

}  // namespace
}  // namespace cts
