// Whose a trace's finding is, and its bug report. All on simulated machines.
#include "model/faults.hpp"
#include "system/traces.hpp"

namespace cts {
namespace {

class Blames : public Traces {
 protected:
  // Of the errors and warnings, each as its rule, its blame, and any obstacle.
  [[nodiscard]] std::set<std::string> blamed() const {
    std::set<std::string> found;
    for (const Json stored = report(); const Json& one : stored["findings"]) {
      const std::string obstacle = one.contains("advice") ? " " + one["advice"]["name"].get<std::string>() : "";
      if (one["severity"] != "note")
        found.insert(one["rule"].get<std::string>() + " " + one["blame"].get<std::string>() + obstacle);
    }
    return found;
  }

  Ran with_fault(const Words& job, const std::string& fault) {
    Words command{"timeout", "-s", "KILL", "2", mistakes};
    command.insert(command.end(), job.begin(), job.end());
    return trace(command, {"--sim", "single", "--fault", fault});
  }

  Ran write_report(Words more = {}) {
    bug_ = at("bug " + std::to_string(++reports_));
    more.insert(more.begin(), {"report", folder(), "--out", bug_});
    return ipc_cts(more);
  }

  [[nodiscard]] std::string written(const std::string& name) const { return read_text(bug_ + "/" + name, mebibyte); }

  std::string built_reproducer() {
    const std::string script =
        R"sh(cd "$0" && PATH=$1:$PATH && eval "$(sed -n '1s|^// \(.*\) && ./repro$|\1|p' repro.cu)")sh";
    EXPECT_EQ(execute({"sh", "-c", script, bug_, fs::path{NVCC}.parent_path()}).text, "");
    return bug_ + "/repro";
  }

  std::string bug_;

 private:
  int reports_ = 0;
};
using SlowBlames = Blames;
using Set = std::set<std::string>;

TEST_F(Blames, ABrokenRuleIsTheProgramsAndTheScreenSaysSo) {
  EXPECT_TRUE(ends(trace({mistakes, "free_while_open", "wrong"}), 1, "Blame: program. Do not free"));
  EXPECT_EQ(blamed(), Set{"free.while_imported program"});
}

TEST_F(Blames, ADifferenceThatBreaksSharingIsTheEnvironmentsWithPairsRemedy) {
  EXPECT_TRUE(ends(trace({mistakes, "job", "apart_gpus"}, {"--sim", "no-peer-2"}), 1, "srun --gpu-bind=none"));
  EXPECT_EQ(blamed(), Set{"call.refused environment no_common_gpu"});
  // Between peers the same difference breaks nothing.
  EXPECT_TRUE(ends(trace({mistakes, "job", "apart_gpus"}, {"--sim", "pxb-4"}), 0));
  if (execute({"unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "true"}).code != 0)
    GTEST_SKIP() << "no namespaces here";
  EXPECT_TRUE(ends(trace({mistakes, "job", "apart_shm"}), 1, "--ipc=shareable"));
  EXPECT_EQ(blamed(), Set{"call.refused environment private_shm"});
  EXPECT_TRUE(ends(trace({mistakes, "job", "apart_pids"}), 1, "--pid=container:FIRST"));
  EXPECT_EQ(blamed(), Set{"call.refused environment equal_pids"});
  EXPECT_TRUE(ends(write_report(), 0, "There is no reproducer"));
  EXPECT_TRUE(has(written("report.md"), "shareProcessNamespace: true"));
}

TEST_F(Blames, ASeccompFilterIsBlamedOnlyIfItWasSeenToDenyTheCall) {
  const Words filter{"python3", SOURCE_ROOT "/tests/clients/without_pidfd_getfd.py"};
  const Words job{mistakes, "job", "taken_descriptor"};
  Words outside = tracing(job);
  outside.insert(outside.begin(), filter.begin(), filter.end());
  EXPECT_TRUE(ends(execute(outside), 1, "--cap-add SYS_PTRACE"));
  EXPECT_EQ(blamed(), Set{"call.refused environment seccomp"});
  if (trace(job).code != 0) GTEST_SKIP() << "pidfd_getfd is denied here too";
  Words inside = filter;
  inside.insert(inside.end(), job.begin(), job.end());
  EXPECT_TRUE(ends(trace(inside), 1, "perhaps because a seccomp filter"));
  EXPECT_EQ(blamed(), Set{"call.refused unknown seccomp"});
}

TEST_F(Blames, ALegalCallThatFailsAgainIsThePlatformsAlsoWhenJudgedLater) {
  EXPECT_TRUE(ends(with_fault({"never_close", "right"}, "open_refused"), 1, "1 fault of the platform"));
  EXPECT_EQ(blamed(), Set{"call.refused platform"});
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 1, "Blame: platform."));
  fs::remove(folder() + "/retrials.json");
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 1, "Blame: unknown."));
  // This one fails only after an open of other memory.
  with_fault({"generated", "2", "0"}, "second_open_refused");
  EXPECT_EQ(blamed(), Set{"call.refused platform"});
}

TEST_F(Blames, ARefusalOfPeerAccessIsTheProgramsOnlyBetweenGpusThatAreNotPeers) {
  trace({mistakes, "enable_a_non_peer", "wrong"}, {"--sim", "no-peer-2"});
  EXPECT_EQ(blamed(), Set{"peer.not_peers program"});
  // That case makes a GPU its own peer.
  trace({real_root + "/bin/ipc-cts", "run", "peer.query_agrees", "--sim", "single", "--out", at("inner")});
  EXPECT_EQ(blamed(), Set{"peer.not_peers program"});
  trace({mistakes, "job", "direct_copies"}, {"--sim", "pxb-4", "--fault", "enable_refused"});
  EXPECT_EQ(blamed(), Set{"call.refused platform"});
  EXPECT_TRUE(ends(write_report(), 0, "The reproducer has"));
  EXPECT_TRUE(
      ends(ipc_cts({"run", "--replay", folder(), "--sim", "pxb-4", "--fault", "enable_refused", "--out", at("run")}), 1,
           "cudaDeviceEnablePeerAccess"));
  fs::remove(folder() + "/retrials.json");
  ipc_cts({"judge", folder()});
  EXPECT_EQ(blamed(), Set{"peer.not_peers unknown"});
}

// Only the job has the layer, so the replay does not.
TEST_F(Blames, OneThatDoesNotFailAgainIsNobodys) {
  const Ran ran = trace({"env", "IPC_CTS_ACTIVE_FAULT=open_refused", mistakes, "never_close", "right"},
                        {"--sim", "single", "--fault", "atomic_lost"});
  EXPECT_TRUE(ends(ran, 1, "since it succeeds when the job's calls are replayed here"));
  EXPECT_EQ(blamed(), Set{"call.refused unknown"});
  EXPECT_TRUE(ends(write_report(), 0, "It has not been seen to fail"));
}

TEST_F(Blames, WhatMayFollowFromAFailureIsNotTheProgramsFault) {
  with_fault({"never_close", "right"}, "close_refused");
  EXPECT_EQ(blamed(), (Set{"call.refused platform", "free.while_imported unknown"}));
}

TEST_F(Blames, AReusedHandleIsNamedAsTheKnownDeviation) {
  EXPECT_TRUE(ends(trace({mistakes, "job", "reused_address"}), 0, "the known deviation small-handle-reused"));
  const Json finding = report()["findings"].at(0);
  EXPECT_EQ(finding["blame"], "platform");
  EXPECT_EQ(finding["deviation"], "small-handle-reused");
  EXPECT_TRUE(ends(write_report(), 2, "no error or warning, only export.reused_handle"));
  EXPECT_TRUE(ends(write_report({"export.reused_handle"}), 0, "`memory.handle_after_reuse`"));
}

TEST_F(Blames, AReportNamesNothingOfTheUsersUnlessAsked) {
  fs::copy(mistakes, at("secret-program"));
  const Words job{at("secret-program"), "never_close", "right"};
  for (const bool is_platforms : {true, false}) {
    is_platforms ? trace(job, {"--sim", "single", "--fault", "open_refused"})
                 : trace({job[0], "free_while_open", "wrong"});
    ASSERT_TRUE(ends(write_report(), 0));
    for (const char* part : {"secret", "steps.cpp", "pid ", "GPU-8", SOURCE_ROOT})
      EXPECT_FALSE(has(written("report.md") + written("repro.cu"), part)) << part;
    ASSERT_TRUE(ends(write_report({"--identify"}), 0));
    for (const char* part : {"secret-program", "steps.cpp:"}) EXPECT_TRUE(has(written("report.md"), part));
  }
  EXPECT_TRUE(ends(write_report({"access.race"}), 2, "no finding of access.race, only free.while_imported"));
}

TEST_F(SlowBlames, ThePlatformsReproducerShowsOnlyWithItsFault) {
  with_fault({"generated", "2", "0"}, "second_open_refused");
  ASSERT_TRUE(ends(write_report({"--shrink"}), 0, "It is shrunk"));
  EXPECT_TRUE(has(written("report.md"), "From the comment on `cudaIpcOpenMemHandle`"));
  const std::string program = built_reproducer();
  const Environment fault{{"LD_PRELOAD", real_root + "/lib/ipc-cts/fixtures/libipc-cts-faults.so"},
                          {"IPC_CTS_ACTIVE_FAULT", "second_open_refused"}};
  EXPECT_TRUE(ends(ipc_cts({"exec", "--sim", "single", "--", program}, fault), 1));
  EXPECT_TRUE(ends(ipc_cts({"exec", "--sim", "single", "--", program}), 0));
}

TEST_F(SlowBlames, AMistakesReproducerBreaksTheSameRule) {
  for (const char* name : {"exit_while_open", "free_before_open", "record_on_the_wrong_stream"}) {
    trace({mistakes, name, "wrong"});
    const Set broken = rules(false);
    ASSERT_TRUE(ends(write_report(), 0, "The reproducer has")) << name;
    EXPECT_TRUE(has(written("report.md"), "It is no fault of CUDA"));
    trace({built_reproducer()});
    EXPECT_EQ(rules(false), broken) << name;
  }
}

// Between them the two use every allocator and every kind of wait. They go on after an error, as careless programs do.
TEST_F(SlowBlames, NoFaultMakesACorrectProgramsFindingItsOwn) {
  std::size_t findings = 0;
  for (const FaultInfo& fault : read_faults(real_root + "/share/ipc-cts/faults.json")) {
    for (const char* seed : {"1", "2"}) {
      with_fault({"generated", seed, "0"}, fault.name);
      for (const std::string& finding : blamed())
        EXPECT_FALSE(finding.ends_with(" program")) << fault.name << ": " << finding;
      findings += blamed().size();
      fs::remove_all(folder());
    }
  }
  EXPECT_GT(findings, 20U);
}

}  // namespace
}  // namespace cts
