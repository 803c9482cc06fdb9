// Traced jobs as cases, on simulated machines.
#include "system/reports.hpp"

namespace cts {
namespace {

class Replays : public Reports {
 protected:
  // Gives the trace's folder, which is named after the job.
  std::string traced(const std::string& name, Words job, const std::string& machine = "single", Words options = {}) {
    options.insert(options.begin(), {"trace", "--sim", machine, "--out", at("jobs/" + name)});
    options.insert(options.end(), {"--", real_root + "/tests/mistakes"});
    options.insert(options.end(), job.begin(), job.end());
    ipc_cts(options);
    return at("jobs/" + name);
  }

  // The owner writes and records, and the peer waits and reads.
  std::string handover(const std::string& name = "handover") {
    return traced(name, {"record_on_the_wrong_stream", "right"});
  }

  [[nodiscard]] std::set<std::string> failed_checks() const {
    std::set<std::string> names;
    for (const Json stored = results(); const Json& check : stored["cases"][0]["checks"]) {
      if (check["status"] != "pass") names.insert(check["name"]);
    }
    return names;
  }

  std::string stored_hardware_trace() {
    execute({"tar", "-xzf", SOURCE_ROOT "/tests/data/h100-traces-format-1.tar.gz", "-C", at(""), "pytorch_tensor"});
    return at("pytorch_tensor");
  }
};
using SlowReplays = Replays;

TEST_F(Replays, ACorrectJobIsGreenAndEachKindOfWrongDataIsRed) {
  const std::string trace = handover();
  ASSERT_TRUE(
      ends(run({"--replay", trace, "--sim", "single"}), 0, "replay.handover: A traced job's sharing in 2 processes"));
  EXPECT_EQ(results()["cases"].size(), 1U);
  EXPECT_EQ(results()["replays"][0]["trace"], trace);
  for (const char* fault : {"private_copy", "reads_all_ones", "copy_loses_last_byte", "close_zeroes"})
    EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single", "--fault", fault}), 1, "wrong bytes")) << fault;
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single", "--fault", "open_refused"}), 1, "cudaIpcOpenMemHandle"));
}

TEST_F(Replays, AnEventThatDoesNotOpenFailsItsCheck) {
  EXPECT_TRUE(ends(run({"--replay", handover(), "--sim", "single", "--fault", "event_open_refused"}), 1));
  EXPECT_TRUE(failed_checks().contains("event_opens"));
}

// Work that runs at once would be over before the reader came, but for the delay.
TEST_F(Replays, AWaitThatDoesNothingIsToldFromBytesThatNeverCame) {
  EXPECT_TRUE(
      ends(run({"--replay", handover(), "--sim", "single,work=eager", "--fault", "wait_ignored"}), 1, "event.wait"));
  EXPECT_EQ(failed_checks(), std::set<std::string>{"0->0/waited_read"});
}

TEST_F(Replays, AJobThatOnlyCopiesBetweenGpusIsRedOnABrokenLinkWithTheCause) {
  const std::string trace = traced("direct", {"job", "direct_copies"}, "pxb-4");
  EXPECT_EQ(read_stored_json(trace + "/findings.json", 1)["findings"], Json::array());
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "pxb-4"}), 0, "Loops are folded"));
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "pxb-4-acs"}), 1, "peer_copy.async_copies"));
  EXPECT_EQ(failed_checks(), (std::set<std::string>{"0->1/copy", "1->0/copy"}));
  EXPECT_EQ(results()["diagnosis"]["cause"], "acs_and_iommu");
  // Without peer access the copies go through the host, as the job's do.
  EXPECT_TRUE(ends(run({"--replay", traced("staged", {"job", "staged_copies"}, "pxb-4"), "--sim", "pxb-4-acs"}), 0));
  EXPECT_EQ(check_named(results()["cases"][0], "0->1/staged_copy")["status"], "pass");
}

TEST_F(Replays, AreRefusedWhereTheGpusCannotBeMapped) {
  const std::string trace = traced("direct", {"job", "direct_copies"}, "pxb-4");
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single"}), 2, "its job used 4 GPUs, and this machine has 1"));
  EXPECT_FALSE(fs::exists(folder()));
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "nvswitch-8"}), 0));
  const std::string two = traced("two", {"record_on_another_gpu", "right"}, "pxb-4");
  const std::string peers =
      traced("peers", {"job", "direct_copies"}, put("m.toml", "format = 1\nlinks = [\"X PIX\", \"PIX X\"]\n"));
  EXPECT_TRUE(ends(run({"--replay", two, "--sim", "no-peer-2"}), 0));
  EXPECT_TRUE(ends(run({"--replay", peers, "--sim", "no-peer-2"}), 2, "have peer access wherever it needs that"));
}

TEST_F(Replays, WhatIsNoTraceOrSharesNothingIsRefused) {
  EXPECT_TRUE(ends(run({"--replay", at("absent"), "--sim", "single"}), 2, "is not a trace, and holds none"));
  EXPECT_TRUE(ends(run({"--replay", traced("alone", {"fork_after_cuda", "right"}), "--sim", "single"}), 2,
                   "it shows no sharing"));
  EXPECT_TRUE(ends(run({"--replay", handover("Job-1"), "--replay", handover("job 1"), "--sim", "single"}), 2,
                   "would both be the case replay.job_1"));
}

TEST_F(Replays, SoIsATraceThatHasLostSomethingOrInWhichNoImportSucceeded) {
  const auto refusal = [&](const std::string& trace) { return run({"--replay", trace, "--sim", "single"}); };
  EXPECT_TRUE(ends(refusal(traced("early", {"exit_before_open", "wrong"})), 2, "1 call that failed in the job"));
  EXPECT_TRUE(ends(refusal(traced("unmapped", {"job", "taken_descriptor"})), 2, "it shows no sharing of data"));
  const std::string trace = handover();
  const fs::path log = entries_of(trace + "/logs").back();
  fs::resize_file(log, fs::file_size(log) / 2);
  EXPECT_TRUE(ends(refusal(trace), 2, "is damaged"));
  fs::remove(log);
  EXPECT_TRUE(ends(refusal(trace), 2, "is missing"));
  EXPECT_TRUE(ends(ipc_cts({"report", trace, "--out", at("bug")}), 2, "the trace is incomplete"));
  fs::remove(trace + "/trace.json");
  EXPECT_TRUE(ends(refusal(at("jobs")), 2, "handover has lost its trace.json"));
}

TEST_F(Replays, AreChosenAndExcludedAsOtherCasesAre) {
  handover("first");
  handover("s\u00e9cond");
  const auto cases_of = [&](Words words, const Environment& variables = {}) {
    words.insert(words.end(), {"--sim", "single"});
    if (variables.empty()) words.insert(words.end(), {"--replay", at("jobs")});
    EXPECT_TRUE(ends(run(words, variables), 0));
    words.insert(words.begin(), {"run", "--resume", "--out", folder()});
    EXPECT_TRUE(ends(ipc_cts(words, variables), 0));
    return read_stored_json(folder() + "/plan.json", 1)["cases"].get<Words>();
  };
  EXPECT_EQ(cases_of({"replay.first"}), Words{"replay.first"});
  EXPECT_EQ(cases_of({"--exclude", "replay.f*"}), Words{"replay.sc3a9cond"});
  EXPECT_EQ(cases_of({"event.query"}), (Words{"event.query", "replay.first", "replay.sc3a9cond"}));
  EXPECT_EQ(cases_of({"--profile", "quick"}).size(), 6U);
  EXPECT_EQ(cases_of({}, {{"IPC_CTS_REPLAY", at("jobs")}, {"IPC_CTS_PROFILE", "quick"}}).size(), 6U);
}

TEST_F(Replays, ACallThatHungIsMadeAgain) {
  ipc_cts({"trace", "--sim", "single", "--fault", "wait_never_returns", "--out", at("hung"), "--", "timeout", "-s",
           "KILL", "2", real_root + "/tests/mistakes", "record_on_the_wrong_stream", "right"});
  EXPECT_TRUE(ends(run({"--replay", at("hung"), "--sim", "single", "--fault", "wait_never_returns", "--timeout", "2"}),
                   1, "cudaStreamWaitEvent"));
  EXPECT_TRUE(ends(run({"--replay", at("hung"), "--sim", "single"}), 0));
}

TEST_F(Replays, AnOpenByTheDriverIsOneInTheReplayToo) {
  ipc_cts({"trace", "--sim", "single", "--out", at("driver"), "--", real_root + "/bin/ipc-cts", "run",
           "driver.memory_handles", "--sim", "single", "--out", at("inner")});
  EXPECT_TRUE(ends(run({"--replay", at("driver"), "--sim", "single", "--fault", "driver_open_private"}), 1));
  EXPECT_TRUE(ends(run({"--replay", at("driver"), "--sim", "single"}), 0));
}

TEST_F(Replays, TheJobsMistakesAreNotPlayed) {
  EXPECT_TRUE(
      ends(run({"--replay", traced("race", {"read_unfinished_memset", "wrong"}), "--sim", "single,work=deferred"}), 0));
  EXPECT_TRUE(
      ends(run({"--replay", traced("early", {"free_while_open", "wrong"}), "--sim", "single,work=deferred"}), 0));
}

TEST_F(Replays, ACallThatWasRefusedIsMadeAgain) {
  const std::string trace = traced("refused", {"never_close", "right"}, "single", {"--fault", "open_refused"});
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single", "--fault", "open_refused"}), 1,
                   "cudaErrorInvalidResourceHandle"));
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single"}), 0));
}

TEST_F(Replays, TakeExpectedFilesAndLaunchersAndNeedTheTraceNoLonger) {
  const Words faulty{"--replay", handover(),   "--sim",
                     "single",   "--launcher", "env IPC_CTS_ACTIVE_FAULT=reads_all_ones"};
  const Environment layer = with_fault("close_ignored");
  ASSERT_TRUE(ends(run(faulty, layer), 1));
  const Ran recorded = ipc_cts({"record", folder(), "--reason", "a customer's"});
  ASSERT_TRUE(ends(recorded, 0, "\"replay.handover/0->0/ipc_read\""));
  Words expecting = faulty;
  expecting.insert(expecting.end(), {"--expected", put("layer.toml", recorded.text), "--repeat", "2"});
  EXPECT_TRUE(ends(run(expecting, layer), 0, "2 cases failed as expected"));
  fs::remove_all(at("jobs"));
  fs::remove(folder() + "/journals/replay.handover-2.jsonl");
  EXPECT_TRUE(ends(ipc_cts({"run", "--resume", "--out", folder(), "--verbose"}, layer), 0, "[2/2] failed as expected"));
  EXPECT_TRUE(ends(
      run({"memory.both_ways", "--sim", "single", "--launcher", "env", "--expected", at("layer.toml")}, layer), 0));
}

TEST_F(Replays, AFolderOfTracesJoinsCtestsCases) {
  handover("first");
  handover("second");
  const Environment variables{
      {"IPC_CTS_REPLAY", at("jobs")}, {"IPC_CTS_SIM", "single"}, {"IPC_CTS_OUT", at("results")}};
  put("tests/CTestTestfile.cmake", fmt::format("subdirs(\"{}\")\n", real_root));
  const Words ctest{"ctest", "--test-dir", at("tests"), "-L", "replay"};
  const Ran ran = execute(ctest, variables);
  for (const char* part : {"replay.first", "replay.second", "100% tests passed"}) EXPECT_TRUE(ends(ran, 0, part));
  Environment faulty = variables;
  faulty["IPC_CTS_FAULT"] = "private_copy";
  EXPECT_NE(execute(ctest, faulty).code, 0);
  EXPECT_EQ(read_stored_json(at("results/results.json"), 1)["cases"].size(), 2U);
}

TEST_F(Replays, TheirReportsDoNotNameTheTraceUnlessAsked) {
  run({"--replay", handover("secret-customer"), "--sim", "single", "--fault", "reads_all_ones"});
  ASSERT_TRUE(ends(report("replay.secret_customer"), 0));
  for (const char* file : {"report.md", "repro.cu"}) EXPECT_FALSE(has(written(file), "secret"));
  EXPECT_TRUE(has(written("report.md"), "ipc-cts run --replay TRACE_DIR"));
  EXPECT_TRUE(ends(ipc_cts({"share", folder(), "--out", at("shared.tar.gz")}), 2, "bears your trace's name"));
  ASSERT_TRUE(ends(report("replay.secret_customer", {"--identify"}), 0));
  EXPECT_TRUE(has(written("report.md"), "secret-customer"));
}

TEST_F(Replays, AStoredTraceOfPyTorchOnAnH100IsPlayedElsewhere) {
  const std::string trace = stored_hardware_trace();
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "pxb-4"}), 0, "These are not the job's own GPUs"));
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "pxb-4", "--fault", "shared_copies_dropped"}), 1));
}

// Between them they use every kind of sharing, rightly and wrongly.
TEST_F(SlowReplays, TheSuitesOwnCasesAreGreenAsJobsOrAreRefused) {
  std::size_t green = 0;
  for (const CaseInfo& info : read_catalogue(real_root + "/share/ipc-cts/cases.json")) {
    const bool is_varied =
        info.id.starts_with("vmm.") || info.id.starts_with("pool.") || info.id.starts_with("driver.");
    if (!is_varied || info.shape != Shape::one_gpu || info.disruptive || info.profile == Profile::full) continue;
    ipc_cts({"trace", "--sim", "single", "--out", at(info.id), "--", real_root + "/bin/ipc-cts", "run", info.id,
             "--sim", "single", "--out", at(info.id + " run")});
    const Ran ran = run({"--replay", at(info.id), "--sim", "single,work=deferred"});
    EXPECT_TRUE(ran.code == 0 || ends(ran, 2, "it shows no sharing")) << info.id << ran.text;
    green += ran.code == 0 ? 1 : 0;
  }
  EXPECT_GT(green, 20U);
}

TEST_F(SlowReplays, AJobThatDoesNotFitIsScaledDownAndSaysSo) {
  const std::string trace = traced("cache", {"job", "cache"});
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single"}), 0, "To fit, it has scaled 1 allocation down to"));
  EXPECT_TRUE(ends(run({"--replay", trace, "--sim", "single", "--fault", "shared_copies_dropped"}), 1, "ipc_upload"));
}

TEST_F(SlowReplays, GeneratedProgramsAreGreenWhetherWorkRunsAtOnceOrLate) {
  for (int seed = 1; seed <= 12; ++seed)
    traced(std::to_string(seed), {"generated", std::to_string(seed), std::to_string(seed % 4)});
  for (const char* machine : {"single,work=eager", "single,work=deferred"})
    EXPECT_TRUE(ends(run({"--replay", at("jobs"), "--sim", machine}), 0, "GREEN: 12 cases passed"));
}

TEST_F(SlowReplays, AFindingShrinksToAShortProgramThatShowsOnlyWithItsFault) {
  const std::string trace = stored_hardware_trace();
  for (const char* fault : {"private_copy", "open_refused", "wait_ignored"}) {
    SCOPED_TRACE(fault);
    run({"--replay", trace, "--sim", "single", "--fault", fault});
    ASSERT_TRUE(ends(report("replay.pytorch_tensor", {"--shrink"}), 0, "It is shrunk"));
    EXPECT_LE(lines(), has(written("repro.cu"), "leave_no_files") ? 150U : 120U);
    ASSERT_EQ(build().text, "");
    EXPECT_TRUE(ends(replay("single", with_fault(fault)), 1));
    EXPECT_TRUE(ends(replay("single"), 0));
  }
}

}  // namespace
}  // namespace cts
