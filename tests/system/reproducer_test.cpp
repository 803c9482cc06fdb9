// Bug reports, and reproducers as `report` writes them without shrinking.
#include "system/reports.hpp"

namespace cts {
namespace {

using SlowReports = Reports;
using LongReports = Reports;

TEST_F(Reports, QuotesTheHeaderAndGivesWantedSeenAndSteps) {
  ASSERT_TRUE(ends(report("memory.handle_after_reuse", {}, SOURCE_ROOT "/tests/data/h100-format-1"), 0));
  const std::string text = written("report.md");
  for (const char* part : {"From the comment on `cudaIpcGetMemHandle` in `cuda_runtime_api.h`", "\n> If ",
                           "| small_differs | exporter | a new handle | the old handle |", "exporter   cudaFree(",
                           "NVIDIA H100 80GB HBM3, driver 580", "There is no reproducer, because the run has no trace",
                           "This is `conformance/cases/memory/handle_after_reuse.cpp`", "const Case declaration",
                           "ipc-cts run memory.handle_after_reuse"}) {
    EXPECT_TRUE(has(text, part));
  }
  EXPECT_FALSE(has(text, "SIMULATED"));
  EXPECT_FALSE(has_reproducer());
}

TEST_F(Reports, GivesTheTriggerInWordsAndTheStepsWithTheirValues) {
  run({"memory.handle_after_reuse", "memory.open_flags", "--sim", "single"});
  ASSERT_TRUE(ends(report("memory.handle_after_reuse"), 0));
  EXPECT_TRUE(has(written("report.md"), "## Trigger\n\nOne process allocates 4 KiB as `buffer_6`"));
  EXPECT_TRUE(has(written("report.md"), "frees `buffer_6`, allocates 4 KiB as `buffer_7`"));
  EXPECT_TRUE(has(written("report.md"), "exporter   cudaMalloc(&buffer_6, 4096) -> cudaSuccess (0)"));
  ASSERT_TRUE(ends(report("memory.open_flags"), 0));
  EXPECT_TRUE(has(written("report.md"), "cudaIpcOpenMemHandle(&mapping_1, handle, 0) -> cudaErrorInvalidValue (1)"));
  EXPECT_TRUE(has(written("report.md"), "handle, cudaIpcMemLazyEnablePeerAccess | 0x40) -> cudaSuccess (0)"));
}

TEST_F(Reports, GivesTheDiagnosisAndItsAddressesOnlyIfAsked) {
  run({"copy.peer_delivery", "--sim", "pxb-4-acs"});
  const std::string cause = results()["diagnosis"]["likely_cause"];
  ASSERT_TRUE(ends(report("copy.peer_delivery"), 0));
  EXPECT_TRUE(has(written("report.md"), "**Likely cause:** " + cause.substr(0, 20)));
  EXPECT_FALSE(has(written("report.md"), "0000:"));
  ASSERT_TRUE(ends(report("copy.peer_delivery", {"--identify"}), 0));
  EXPECT_TRUE(has(written("report.md"), "0000:"));
}

TEST_F(Reports, NeedsNoOtherCasesJournalAndNoExpectedFile) {
  run({"copy.peer_delivery", "event.no_timing", "--sim", "pxb-4-acs", "--expected",
       SOURCE_ROOT "/expected/sim-pxb-4.toml"});
  write_file(folder() + "/journals/event.no_timing.jsonl", "damaged\n");
  fs::remove(folder() + "/expected.toml");
  const Ran ran = report("copy.peer_delivery");
  EXPECT_TRUE(ends(ran, 0, "going on without a diagnosis"));
  EXPECT_TRUE(has(ran.text, "going on without the expected file"));
  EXPECT_TRUE(has_reproducer());
}

TEST_F(Reports, AHandleOfZerosIsBlankOnlyIfNoExportGaveIt) {
  run({"memory.null_arguments", "--sim", "single", "--fault", "old_handle_returns"});
  ASSERT_TRUE(ends(report("memory.null_arguments"), 0));
  EXPECT_TRUE(has(written("repro.cu"), "cudaIpcOpenMemHandle(&mapping, shared->handle"));
  run({"memory.bad_handles", "--sim", "single", "--fault", "open_accepts_anything"});
  ASSERT_TRUE(ends(report("memory.bad_handles"), 0));
  EXPECT_TRUE(has(written("repro.cu"), "cudaIpcOpenMemHandle(&mapping, {}, "));
}

TEST_F(Reports, TellsTheRoundThatACheckWasMadeInWhicheverPairItIsAbout) {
  run({"copy.both_directions", "--sim", "pxb-4", "--fault", "concurrent_peer_copy_dropped"});
  ASSERT_TRUE(ends(report("copy.both_directions"), 0));
  EXPECT_TRUE(has(written("report.md"), "| 0->1/back |"));
  EXPECT_TRUE(has(written("report.md"), "  1  worker     cudaSetDevice(1)"));
  EXPECT_TRUE(has(written("report.md"), "CONTRADICTION back"));
}

TEST_F(Reports, StepsThatWouldFailOnAnyMachineAreNoReproducer) {
  run({"memory.both_ways", "--sim", "single", "--fault", "reads_all_ones"});
  const std::string trace = folder() + "/traces/memory.both_ways.jsonl";
  auto steps = split(read_text(trace, mebibyte), '\n');
  std::erase_if(steps, [](const std::string& step) { return has(step, "fill_by_kernel"); });
  write_file(trace, joined(steps, "\n") + "\n");
  EXPECT_TRUE(ends(report("memory.both_ways"), 0, "would fail on any machine"));
  EXPECT_FALSE(has_reproducer());
}

TEST_F(Reports, StepsThatCannotBeCheckedAreNoReproducerEither) {
  run({"memory.both_ways", "--sim", "single", "--fault", "reads_all_ones"});
  const Ran ran = execute({without_simulator(), "report", folder(), "memory.both_ways", "--out", at("bug")});
  EXPECT_TRUE(ends(ran, 0, "could not be checked on the simulator"));
}

TEST_F(Reports, SaysInHowManyRepeatsTheFindingShowed) {
  run({"event.no_timing", "--sim", "single", "--fault", "imported_event_timed"});
  const std::string failing = folder();
  run({"event.no_timing", "--sim", "single", "--repeat", "3"});
  fs::copy(failing + "/journals/event.no_timing.jsonl", folder() + "/journals/event.no_timing-2.jsonl",
           fs::copy_options::overwrite_existing);
  ASSERT_TRUE(ends(report("event.no_timing"), 0));
  EXPECT_TRUE(has(written("report.md"), "It showed in 1 of 3 runs"));
}

TEST_F(Reports, CallsNoProcessOfAnOldRunTheDriver) {
  const std::string stored = SOURCE_ROOT "/tests/data/h100-format-1";
  fs::copy(stored, at("old"), fs::copy_options::recursive);
  edit_file(at("old/journals/memory.handle_after_reuse.jsonl"), R"("role":"exporter")", R"("role":"driver")");
  ASSERT_TRUE(ends(report("memory.handle_after_reuse", {}, at("old")), 0, "the run has no trace of its calls"));
  EXPECT_TRUE(has(written("report.md"), "| small_differs | worker |"));
  EXPECT_FALSE(has(written("report.md"), "driver     "));
}

TEST_F(Reports, ACaseThatNoScriptCanPlayGetsItsSourceAndSaysWhy) {
  run({"memory.second_context", "cost.event_round_trip", "--sim", "single"});
  EXPECT_TRUE(ends(report("memory.second_context", {"--shrink"}), 2, "There is no reproducer, because it calls"));
  EXPECT_FALSE(has_reproducer());
  EXPECT_TRUE(
      has(written("report.md"), read_text(SOURCE_ROOT "/conformance/cases/memory/second_context.cpp", mebibyte)));
  EXPECT_TRUE(has(written("report.md"), "importer   cudaIpcOpenMemHandle(&mapping"));
  EXPECT_TRUE(ends(report("cost.event_round_trip"), 0, "because it times processes that run side by side"));
  EXPECT_TRUE(has(written("report.md"), "| round_trip | "));
}

TEST_F(Reports, AThreadsCallsStandWhereItStarts) {
  run({"stream.held_calls", "--sim", "single", "--fault", "shared_memset_blocks_host"});
  ASSERT_TRUE(ends(report("stream.held_calls"), 0));
  const std::string program = written("repro.cu");
  const auto start = program.rfind("threads.emplace_back(");
  EXPECT_LT(start, program.rfind("cudaMemsetAsync("));
  EXPECT_LT(program.rfind("cudaMemsetAsync("), program.find("FAILS HERE: wanted returns, and saw waits"));
  EXPECT_TRUE(has(written("report.md"), "A new thread of the importer process"));
}

TEST_F(Reports, IsAboutWhatMadeTheRunRedAndNotAboutAKnownDeviation) {
  run({"event.record_on_second_stream", "--sim", "single", "--fault", "only_first_record_counts"});
  ASSERT_TRUE(ends(report("event.record_on_second_stream"), 0));
  EXPECT_TRUE(has(written("repro.cu"), R"("idle_stream_blocked", "no", )"));
  EXPECT_TRUE(
      written("report.md").starts_with("# event.record_on_second_stream: idle_stream_blocked has changed to no"));
  EXPECT_TRUE(has(written("report.md"), "recorded for this platform, which was yes."));
  run({"lifetime.event_destroyed", "--sim", "single", "--fault", "query_never_ready"});
  ASSERT_TRUE(ends(report("lifetime.event_destroyed"), 0));
  EXPECT_TRUE(has(written("repro.cu"), "if (result == cudaErrorNotReady) _exit(1);"));
}

TEST_F(Reports, ATraceCannotPutCodeInAReproducer) {
  run({"memory.open_flags", "--sim", "single"});
  const std::string trace = folder() + "/traces/memory.open_flags.jsonl";
  edit_file(trace, R"("name":"no_flag")", R"("name":"\"); system(\"id")");
  ASSERT_TRUE(ends(report("memory.open_flags"), 0));
  EXPECT_TRUE(has(written("repro.cu"), R"("\042); system(\042id")"));
  edit_file(trace, R"("function":"cudaMalloc")", R"("function":"system")");
  EXPECT_TRUE(ends(report("memory.open_flags"), 0, "system is not a function of CUDA"));
  EXPECT_FALSE(has_reproducer());
}

TEST_F(Reports, TracesOfRoundsThatPassAreKeptOnlyWhileTheyAreSmall) {
  run({"event.no_timing", "event.many_rounds", "memory.open_flags", "--sim", "single", "--repeat", "2"});
  Words kept;
  for (const auto& file : entries_of(folder() + "/traces")) kept.push_back(file.stem());
  EXPECT_EQ(kept, (Words{"event.no_timing", "memory.open_flags-2", "memory.open_flags"}));
}

TEST_F(Reports, ParaphrasesASentenceThatTheToolkitLacks) {
  run({"memory.open_flags", "--sim", "single"});
  put("toolkit/cuda.h", "");
  put("toolkit/cuda_runtime_api.h", "#define CUDART_VERSION 12010\n");
  ASSERT_TRUE(ends(report("memory.open_flags", {"--toolkit", at("toolkit")}), 0, "SIMULATED"));
  EXPECT_TRUE(has(written("report.md"), "Our paraphrase of cudaIpcOpenMemHandle, which is not a quotation"));
  EXPECT_FALSE(has(written("report.md"), "\n> "));
  EXPECT_TRUE(has(written("report.md"), "**SIMULATED"));
}

TEST_F(Reports, AnObservationAsksForClarityAndWeighsEachReading) {
  for (const auto& [scope, fitting] : {std::pair{"device", "**Reading 1.**"}, {"allocation", "**Reading 2.**"}}) {
    run({"peer.lazy_scope", "peer.lazy_kernel_load", "--disruptive", "--sim",
         std::string{"pxb-4,lazy_scope="} + scope});
    for (const char* id : {"peer.lazy_scope", "peer.lazy_kernel_load"}) {
      ASSERT_TRUE(ends(report(id), 0));
      const std::string text = written("report.md");
      EXPECT_TRUE(text.starts_with("# Please clarify the documentation"));
      EXPECT_FALSE(has(text, "not observed"));
      for (const auto& line : split(text, '\n')) {
        if (!line.starts_with("**Reading")) continue;
        EXPECT_TRUE(line.ends_with(line.starts_with(fitting) ? "fits it." : "does not fit it.")) << line;
      }
    }
  }
}

TEST_F(Reports, NamesNoHostUserLayerLauncherOrGpuUnlessAsked) {
  make_folder(at("alex"));
  fs::copy(real_root + "/tests/libuser_preload.so", at("alex/secret-layer.so"));
  run({"event.stream_wait", "--sim", put("alex/secret-machine.toml", "format = 1\nlinks = [\"X\"]\n"), "--launcher",
       "env TOKEN=secret-token", "--expected", put("file.toml", "format = 1\n")},
      {{"LD_PRELOAD", at("alex/secret-layer.so")}, {"SLURMD_NODENAME", "secret-host"}});
  edit_file(folder() + "/journals/event.stream_wait.jsonl", R"("kind":"check")",
            R"("kind":"check","detail":"/secret-folder")");
  ASSERT_TRUE(ends(ipc_cts({"record", folder(), "--update", at("file.toml"), "--reason", "secret-reason"}), 0));
  for (const bool is_expected : {false, true}) {
    if (is_expected) fs::copy(at("file.toml"), folder() + "/expected.toml", fs::copy_options::overwrite_existing);
    ASSERT_TRUE(ends(report("event.stream_wait"), 0));
    for (const char* file : {"report.md", "repro.cu"}) {
      for (const char* part : {"secret", "alex", "GPU-8"}) EXPECT_FALSE(has(written(file), part));
      EXPECT_TRUE(has(written(file), "LD_PRELOAD=./layer-1.so LAUNCHER"));
    }
  }
  ASSERT_TRUE(ends(report("event.stream_wait", {"--identify"}), 0));
  for (const char* part :
       {"secret-host", "secret-token", "secret-machine", "secret-reason", "alex/secret-layer.so", "GPU-8"})
    EXPECT_TRUE(has(written("report.md"), part));
}

TEST_F(Reports, ACaseThatHungTheHostIsToldAsFarAsItCame) {
  run({"copy.ipc_delivery", "--sim", "pxb-4"});
  const std::string journal = folder() + "/journals/copy.ipc_delivery.jsonl";
  const std::string whole = read_bytes(journal, mebibyte);
  write_file(journal, whole.substr(0, whole.find("\"check\"", whole.find("\"2->3\""))));
  ASSERT_TRUE(ends(report("copy.ipc_delivery"), 0));
  EXPECT_TRUE(written("report.md").starts_with("# copy.ipc_delivery: incomplete (started and never ended)"));
  EXPECT_TRUE(has(written("report.md"), "cudaIpcOpenMemHandle("));
  EXPECT_TRUE(has(written("report.md"), "| Link 2->3 |"));
}

TEST_F(Reports, RefusesWhatCannotBeReportedAndOverwritesNothing) {
  run({"event.no_timing", "peer.lazy_scope", "--sim", "single"});
  EXPECT_TRUE(ends(report("event.*"), 2, "give one exact id"));
  EXPECT_TRUE(ends(report("event.query"), 2, "did not run"));
  EXPECT_TRUE(ends(report("peer.lazy_scope"), 2, "`unsupported` (only one GPU is visible)"));
  EXPECT_FALSE(fs::exists(out_));
  ASSERT_TRUE(ends(report("event.no_timing"), 0));
  EXPECT_TRUE(ends(ipc_cts({"report", folder(), "event.no_timing", "--out", out_}), 2, "already exists"));
}

// Between them they use the latch, descriptors, the driver's calls, threads, forks and namespaces.
TEST_F(SlowReports, AReproducerSeesWhatItsCaseSaw) {
  for (const char* id : {"stream.held_calls", "vmm.outlives_exporter", "lifetime.fork_after_init"})
    expect_faithful(id, "single");
  if (run({"isolation.equal_pids", "--sim", "single"}).code != 77) expect_faithful("isolation.equal_pids", "single");
}

TEST_F(SlowReports, ThatOfACostPrintsTheFiguresThatItsReportHas) {
  ASSERT_NO_FATAL_FAILURE(expect_faithful("cost.imported_to_managed", "single"));
  const Ran ran = replay("single");
  for (const std::string arm : {"plain", "fresh_managed", "prefetched_managed"}) {
    EXPECT_TRUE(has(written("report.md"), "| " + arm + " | "));
    EXPECT_TRUE(has("\n" + ran.text, "\n" + arm + ": "));
  }
  EXPECT_TRUE(has(ran.text, " us, the median of 4, from "));
  EXPECT_TRUE(has(written("repro.cu"), "for (int i = 0; i < "));
}

TEST_F(SlowReports, OneOfALostCopyFailsOnlyWhereTheCopyIsLost) {
  expect_faithful("copy.ipc_delivery", "pxb-4-acs");
  EXPECT_TRUE(has(written("report.md"), "It also fails on these pairs of GPUs: 1->0"));
  EXPECT_TRUE(ends(replay("pxb-4-acs"), 1, "wanted every byte right, seen 2096640 wrong bytes"));
  EXPECT_TRUE(ends(replay("pxb-4"), 0));
  EXPECT_TRUE(ends(replay("single"), 2, "could not run"));
}

TEST_F(SlowReports, OnlyTheRefusalThatWasSeenIsAContradiction) {
  run({"memory.both_ways", "--sim", "single", "--fault", "open_refused"});
  ASSERT_TRUE(ends(report("memory.both_ways"), 0, "FAULT INJECTED"));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("single", with_fault("open_refused")), 1, "cudaErrorInvalidResourceHandle"));
  EXPECT_TRUE(ends(replay("single"), 0));
  EXPECT_TRUE(ends(replay("single", {{"CUDA_VISIBLE_DEVICES", ""}}), 2, "cudaErrorNoDevice"));
}

TEST_F(LongReports, EveryCaseHasAFaithfulReproducerOrItsSource) {
  const std::map<std::string, std::string> machines{
      {"peer.lazy_non_peer", "no-peer-2"}, {"peer.limit", "pcie-10"},        {"pool.fabric_handle", "nvswitch-8"},
      {"vmm.fabric_handle", "nvswitch-8"}, {"multicast.team", "nvswitch-8"}, {"copy.past_4_gib", "single"},
      {"vmm.past_4_gib", "single"}};
  for (const Json& one_case : parse_json(ipc_cts({"list", "--json"}).text)) {
    const std::string id = one_case["id"];
    if (id == "explore.walk") continue;  // Without a finding it has none.
    const std::string machine = machines.contains(id) ? machines.at(id) : "pxb-4";
    run({id, "--sim", machine, "--disruptive"});
    ASSERT_TRUE(ends(report(id), 0));
    has_reproducer() ? expect_faithful(id, machine) : [&] { EXPECT_TRUE(has(written("report.md"), "const Case ")); }();
  }
}

}  // namespace
}  // namespace cts
