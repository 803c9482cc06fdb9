#include <csignal>

#include "base/clock.hpp"
#include "base/sockets.hpp"
#include "runner/clean_up.hpp"
#include "system/commands.hpp"

namespace cts {
namespace {

class Harness : public Runs {
 protected:
  Ran play(const std::string& name, const std::string& timeout = "30") {
    return run({"harness." + name, "--sim", "single", "--timeout", timeout}, {}, harness_root);
  }
  [[nodiscard]] Json only_case() const { return results()["cases"][0]; }

  void expect_culprit(const std::string& status, const std::string& value) {
    const Json ending = check_named(only_case(), "completed");
    EXPECT_EQ(only_case()["status"], status);
    EXPECT_EQ(ending["value"], value);
    EXPECT_EQ(ending["rank"], "culprit");
    EXPECT_TRUE(has(ending["detail"], "last step: cudaDeviceSynchronize()"));
    EXPECT_TRUE(has(ending["site"], "tests/harness/cases.cpp:"));
  }
};

using SlowHarness = Harness;

TEST_F(Harness, ReachesEachOrdinaryStatus) {
  const std::vector<std::tuple<std::string, std::string, int, std::string>> table{
      {"passes", "pass", 0, "GREEN"},
      {"observes", "observed", 0, "GREEN: 1 case passed"},
      {"fails", "fail", 1, "RED"},
      {"is_blocked", "blocked", 1, "cudaSetDevice: cudaErrorInvalidDevice"},
      {"needs_peers", "unsupported", 77, "only one GPU is visible"},
      {"gives_up", "inconclusive", 2, "no reading could be trusted"},
      {"runs_out_of_memory", "inconclusive", 2, "too little free GPU memory"},
      {"is_crowded", "inconclusive", 2, "too little free GPU memory for sizes past 2048 MiB"},
      {"checks_nothing", "error", 2, "ended without checking open.maps"},
      {"cites_another_claim", "error", 2, "which the case does not declare"},
      {"throws", "error", 2, "no role named \"nobody\""},
      {"unimplemented", "error", 2, "the simulator does not implement"},
      {"returns_early", "error", 2, "culprit returned without arriving at the meeting \"first\""},
      {"other_meeting", "error", 2, "\"elsewhere\""}};
  for (const auto& [name, status, code, message] : table) {
    EXPECT_TRUE(ends(play(name), code, message)) << name;
    EXPECT_EQ(only_case()["status"], status) << name;
  }
}

TEST_F(Harness, NamesARankThatDiesWithoutWaitingForTheDeadline) {
  for (const auto& [name, value] :
       {std::pair{"crashes", "SIGSEGV"}, {"is_killed", "SIGKILL"}, {"exits_early", "exit 0"}}) {
    EXPECT_TRUE(ends(play(name, "1000"), 1));
    expect_culprit("crash", value);
  }
}

TEST_F(Harness, NamesARankThatStallsWithinASecondOfTheDeadline) {
  for (const char* name : {"stops", "never_arrives"}) {
    EXPECT_TRUE(ends(play(name, "2"), 1));
    expect_culprit("timeout", "stalled");
    for (const Record& record : read_journal(folder() + "/journals/harness." + name + ".jsonl")) {
      EXPECT_TRUE(!record.is<record::Timeout>() || (record.seconds >= 2 && record.seconds < 3)) << record.seconds;
    }
  }
}

TEST_F(Harness, NoticesAHangOnTheWayOut) {
  EXPECT_TRUE(ends(play("hangs_at_exit", "2"), 1, "last step: exit"));
  EXPECT_EQ(check_named(only_case(), "completed")["rank"], "culprit");
}

TEST_F(SlowHarness, ALatchThatGivesUpIsNeverAFailure) {
  EXPECT_TRUE(ends(play("latch_gives_up"), 2, "a latch gave up"));
  EXPECT_EQ(check_named(only_case(), "blocks")["status"], "inconclusive");
}

TEST_F(Harness, AReadingThatAPassingTenantMovedIsNeverAFailure) {
  for (const char* name : {"tenant_leaves", "tenant_grows"}) EXPECT_TRUE(ends(play(name), 0));
  EXPECT_TRUE(ends(play("tenant_is_restless"), 2, "another process keeps changing"));
  EXPECT_EQ(check_named(only_case(), "change")["verdict"], "unjudged");
}

TEST_F(Harness, CarriesMessagesDescriptorsAndPlannedEnds) {
  EXPECT_TRUE(ends(play("mailbox"), 0));
  EXPECT_EQ(check_named(only_case(), "descriptor")["status"], "pass");
  EXPECT_EQ(check_named(only_case(), "ending")["value"], "exit 7");
}

TEST_F(Harness, PassesItsDescriptorsToNoProgramThatACaseStarts) {
  EXPECT_TRUE(ends(play("execs"), 0, "1 case passed"));
}

TEST_F(Harness, SaysWhatWrongDataLooksLike) {
  play("shapes");
  const std::map<std::string, std::string> shapes{{"right", "every byte right"},
                                                  {"nothing", "untouched poison"},
                                                  {"last_byte", "untouched poison"},
                                                  {"zeros", "zeros"},
                                                  {"ones", "all ones"},
                                                  {"earlier", "another transfer's pattern"},
                                                  {"shifted", "shifted"},
                                                  {"overrun", "guard bytes changed"}};
  for (const auto& [name, shape] : shapes) EXPECT_EQ(check_named(only_case(), name)["value"], shape);
}

TEST_F(Harness, ExplainsAFailureWithoutColourInAPipe) {
  const Ran ran = run({"harness.fails", "--sim", "single", "--seed", "5"}, {}, harness_root);
  for (const char* part :
       {"promise  Opening a handle maps", "wanted   1", "seen     2",
        "only, at tests/harness/cases.cpp:", "ipc-cts run harness.fails --seed 5 --sim single", "1 of 1 GPUs tested"}) {
    EXPECT_TRUE(has(ran.text, part));
  }
  EXPECT_FALSE(has(ran.text, "\x1b"));
}

TEST_F(Harness, ReportsCasesBlockedByOneCallTogether) {
  EXPECT_TRUE(ends(play("is_blocked*"), 1, "also     harness.is_blocked_too"));
}

TEST_F(Harness, FailFastLeavesTheRestIncompleteAndResumeFinishesIt) {
  EXPECT_TRUE(ends(run({"harness.fails", "harness.passes", "--sim", "single", "--fail-fast"}, {}, harness_root), 1));
  EXPECT_EQ(results()["cases"][1]["status"], "incomplete");
  EXPECT_TRUE(ends(execute({harness_root + "/bin/ipc-cts", "record", folder()}), 2, "`incomplete`"));
  const Words resume{harness_root + "/bin/ipc-cts", "run", "--resume", "--out", folder()};
  EXPECT_TRUE(ends(execute(resume, {{"CUDA_VISIBLE_DEVICES", ""}}), 2, "no CUDA device"));
  EXPECT_TRUE(ends(ipc_cts({"run", "--resume", "--out", folder()}), 2, "the program has changed"));
  EXPECT_TRUE(ends(execute(resume), 1));
  EXPECT_EQ(results()["cases"][1]["status"], "pass");
}

TEST_F(Harness, LeavesNothingBehindWhenInterruptedOrKilled) {
  for (const int number : {SIGINT, SIGKILL}) {
    const std::string out = at("out" + std::to_string(number));
    const std::string temporary = out + ".tmp";
    make_folder(temporary);
    const std::string script = R"(echo $$ >"$1.pid"; exec "$0" run harness.lingers --sim single --out "$1")";
    Process supervisor{{{"sh", "-c", script, harness_root + "/bin/ipc-cts", out}, {{"TMPDIR", temporary}}}};
    const auto log = [&] { return try_read(out + "/logs/harness.lingers.log").value_or(""); };
    ASSERT_TRUE(comes_true([&] { return log().ends_with('\n'); }));
    const std::string driver_file =
        fmt::format("/dev/shm/cuda.shm.{:x}.{:x}.1", geteuid(), std::stoi(log().substr(sizeof "lingering")));
    ASSERT_TRUE(fs::exists(driver_file));
    ASSERT_GE(processes_marked(temporary).size(), 4U);

    kill(std::stoi(read_bytes(out + ".pid", 100)), number);
    ASSERT_TRUE(wait_for_end(supervisor, 30));
    EXPECT_EQ(supervisor.ending(), number == SIGINT ? "exit 2" : "SIGKILL");
    EXPECT_TRUE(comes_true([&] { return processes_marked(temporary).empty(); }));
    EXPECT_FALSE(fs::exists(driver_file));
    EXPECT_TRUE(entries_of(temporary).empty());
    EXPECT_TRUE(ends(execute({harness_root + "/bin/ipc-cts", "judge", out}), 2, "started and never ended"));
  }
}

}  // namespace
}  // namespace cts
