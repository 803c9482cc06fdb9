// The screen of a run: how long it is, what comes first, and what a named case tells.
#include "system/commands.hpp"

namespace cts {
namespace {

using Screens = Runs;
using SlowScreens = Runs;

// Those that say how far a slow run has got are no part of its report.
Words lines_of(const Ran& ran) {
  Words lines = split(replaced(ran.text, "\n\n", "\n \n"), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("... "); });
  return lines;
}

TEST_F(Screens, AGreenQuickRunTakesTenLinesAndNoTable) {
  for (const char* machine : {"single", "pxb-4"}) {
    const Ran ran = run({"--profile", "quick", "--sim", machine});
    EXPECT_TRUE(ends(ran, 0, "GREEN: 4 cases passed.\n"));
    EXPECT_LE(lines_of(ran).size(), 10U) << ran.text;
  }
}

TEST_F(SlowScreens, AGreenStandardRunTakesAboutTwentyLinesAndItsFailuresAreCalledExpected) {
  const Ran ran = run({"--sim", "single"});
  EXPECT_TRUE(ends(ran, 0, "Failed as expected:\n  memory.concurrent_opens: If two threads"));
  EXPECT_TRUE(has(ran.text, ", because only one GPU is visible.\n"));
  // The host may add a caution, with its next step.
  EXPECT_LE(lines_of(ran).size(), 28U) << ran.text;
  EXPECT_FALSE(has(replaced(replaced(ran.text, "Failed as expected", ""), "failed as expected", ""), "ailed"));
}

TEST_F(Screens, ABrokenLinkIsToldFirstWithItsCauseAndItsNextStep) {
  const Ran ran = run({"--profile", "quick", "--sim", "pxb-4-acs"});
  const Words lines = lines_of(ran);
  ASSERT_TRUE(ends(ran, 1, "RED: 2 cases failed.\n"));
  EXPECT_LE(lines.size(), 40U) << ran.text;
  EXPECT_EQ(lines.at(4), "2 cases failed between GPUs 0 and 1: the data never arrived.");
  EXPECT_TRUE(lines.at(5).starts_with("Likely cause: ACS redirect"));
  EXPECT_TRUE(lines.at(6).starts_with("Next step: ask the machine's administrator to turn ACS off"));
  EXPECT_TRUE(has(ran.text, "\n10 other pairs "));

  const Ran verbose = ipc_cts({"judge", folder(), "--verbose"});
  for (const char* part : {"[1/4] passed ", "\n3->2 ", "Evidence\n", "NCCL_P2P_DISABLE=1"})
    EXPECT_TRUE(ends(verbose, 1, part));
}

TEST_F(SlowScreens, StallsAreOneFinding) {
  const Ran ran =
      run({"event.chain", "event.churn", "--sim", "single", "--fault", "wait_never_returns", "--timeout", "1"});
  EXPECT_TRUE(ends(ran, 1, "\n2 cases failed: a process stalled.\n"));
}

TEST_F(Screens, PairsThatAllFailAlikeGetNoTable) {
  const Ran ran = run({"copy.peer_delivery", "--sim",
                       put("m.toml", "format = 1\nlinks = [\"X PXB\", \"PXB X\"]\nloses_writes_between = [[0, 1]]")});
  EXPECT_TRUE(ends(ran, 1, "Next step: "));
  EXPECT_FALSE(has(ran.text, "From GPU to GPU"));
}

TEST_F(Screens, ANamedCaseAnswersItsQuestionByWhatItSaw) {
  EXPECT_TRUE(
      ends(run({"peer.lazy_scope", "--sim", "pxb-4"}), 0, "peer access?\n    To the opened allocation alone.\n"));
  const Ran wider = run({"peer.lazy_scope", "--sim", "pxb-4,lazy_scope=device"});
  EXPECT_TRUE(has(wider.text, "Scope: device.\n"));
  EXPECT_FALSE(has(wider.text, "allocation alone"));
  EXPECT_TRUE(ends(run({"context.peer_query", "--sim", "single"}), 0, "GPU memory?\n    No. "));
  EXPECT_TRUE(ends(run({"context.stays_on_one_gpu", "--sim", "pxb-4"}), 0, "nvidia-smi?\n    No. "));
}

TEST_F(Screens, ANamedCaseGivesItsCostsAndSaysThatTheyAreSimulated) {
  const Ran ran = run({"cost.imported_to_managed", "--sim", "single"});
  for (const char* part :
       {"These times are simulated", "  Fresh managed took ", " for 64 MiB, ", " as long as plain ("})
    EXPECT_TRUE(ends(ran, 0, part));
}

TEST_F(Screens, ATerminalGetsABarWithTheCaseAndTheTimeLeft) {
  const Ran ran = execute({"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", real_root + "/bin/ipc-cts",
                           "run", "--profile", "quick", "--sim", "single", "--out", at("out")},
                          {{"TERM", "xterm"}});
  for (const char* part : {"[                ] 0/4: memory.both_ways", "[########        ] 2/4, ", " s left: "})
    EXPECT_TRUE(has(ran.text, part));
  EXPECT_FALSE(has(run({"--profile", "quick", "--sim", "single"}).text, "\r"));
}

}  // namespace
}  // namespace cts
