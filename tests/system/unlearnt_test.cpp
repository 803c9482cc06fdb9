// Runs that learn less than they planned to.
#include "system/commands.hpp"

namespace cts {
namespace {

class Unanswered : public Runs {
 protected:
  // It has room for one context.
  std::string busy_gpu() {
    return put("busy.toml", "format = 1\nlinks = [\"X\"]\nmemory_mib = 700\ncontext_mib = 500\n");
  }

  void expect_only(const std::string& status, const std::string& value) const {
    for (const Json stored = results(); const Json& one_case : stored["cases"]) {
      EXPECT_EQ(check_named(one_case, "completed")["status"], status) << one_case;
      EXPECT_TRUE(has(check_named(one_case, "completed")["value"], value)) << one_case;
      for (const Json& check : one_case["checks"])
        EXPECT_TRUE(check["name"] == "completed" || !has(check["value"], "MemoryAllocation")) << one_case;
    }
  }
};

TEST_F(Unanswered, ABusyGpuIsNotGreenAndCannotBeRecorded) {
  const Ran ran = run({"memory.both_ways", "memory.reopen", "context.peer_query", "--sim", busy_gpu()});
  EXPECT_TRUE(ends(ran, 2, "No answer in 2 cases (memory.both_ways, memory.reopen): too little free GPU memory"));
  EXPECT_EQ(results()["cases"][2]["status"], "observed");
  EXPECT_EQ(results()["not_learnt"][0]["cases"], Json({"memory.both_ways", "memory.reopen"}));
  EXPECT_TRUE(has(read_text(folder() + "/junit.xml", mebibyte), R"(errors="3")"));
  EXPECT_TRUE(ends(ipc_cts({"record", folder()}), 2, "cannot record: memory.both_ways/completed"));
}

TEST_F(Unanswered, NoCaseBlamesTheDriverForABusyGpu) {
  EXPECT_TRUE(ends(run({"--sim", busy_gpu()}), 2, "COULD NOT JUDGE"));
  const Json stored = results();
  ASSERT_EQ(stored["not_learnt"].size(), 1U) << stored["not_learnt"];
  EXPECT_GT(stored["not_learnt"][0]["cases"].size(), 100U);
}

TEST_F(Unanswered, ALimitCaseSaysHowFarItGotOnASmallGpu) {
  EXPECT_TRUE(ends(run({"limits.streams", "--sim", "pxb-4"}), 0, "Skipped part of 1 case, for lack of large memory"));
  EXPECT_EQ(check_named(results()["cases"][0], "largest_sizes")["value"],
            "too little free GPU memory for sizes past 32 MiB");
}

TEST_F(Unanswered, PairHoldsToTheSameRule) {
  const auto half = [&](const char* side) {
    return Command{{real_root + "/bin/ipc-cts", "pair", side, "--dir", at("shared"), "--sim", "single"},
                   with_trouble("open_meets_a_shortage")};
  };
  Background exporter{half("export")};
  for (const Ran& ran : {Background{half("import")}.finish(), exporter.finish()})
    EXPECT_TRUE(ends(ran, 2, "COULD NOT JUDGE: memory unjudged, events work"));
}

TEST_F(Unanswered, AGpuThatFillsUpAfterTheProbeCannotHideItsBrokenLink) {
  const Ran ran = run({"--profile", "quick", "--sim", "pxb-4-acs"}, with_trouble("gpu_1_fills"));
  EXPECT_TRUE(ends(ran, 2, "on 0->1, 1->0, 1->2, 1->3, 2->1, 3->1): too little free GPU memory"));
  EXPECT_TRUE(has(ran.text, "3 of 4 GPUs tested"));
}

// A call that must succeed, one that is observed, one that must be refused, and one under CTS_ALLOCATE.
TEST_F(Unanswered, OutOfMemoryOnAGpuWithRoomIsBlocked) {
  const Words cases{
      "memory.both_ways", "lifetime.stale_handle", "memory.open_flags", "memory.pitched", "--sim", "pxb-4"};
  for (const char* trouble : {"calls_want_memory", "context_is_refused"}) {
    EXPECT_TRUE(ends(run(cases, with_trouble(trouble)), 1));
    expect_only("blocked", "cudaErrorMemoryAllocation");
  }
}

TEST_F(Unanswered, AShortageIsNeitherAValueNorARefusal) {
  EXPECT_TRUE(ends(
      run({"lifetime.stale_handle", "memory.open_flags", "--sim", "single"}, with_trouble("open_meets_a_shortage")),
      2));
  expect_only("inconclusive", "too little free GPU memory");
}

TEST_F(Unanswered, JournalsOfTheFirstFormatAreHeldToTheSameRule) {
  const auto judged_with = [&](const std::string& record) {
    fs::remove_all(at("old"));
    fs::copy(SOURCE_ROOT "/tests/data/h100-format-1", at("old"), fs::copy_options::recursive);
    const std::string name = "old/journals/memory.open_twice.jsonl";
    put(name, replaced(read_bytes(at(name), mebibyte), R"({"kind":"round_end")",
                       record + "\n"
                                R"({"kind":"round_end")"));
    return ipc_cts({"judge", at("old")});
  };
  EXPECT_TRUE(
      ends(judged_with(R"({"kind":"inconclusive","name":"x","value":"another process may be using the GPU"})"), 0));
  EXPECT_TRUE(ends(ipc_cts({"record", at("old")}), 2, "memory.open_twice/x has no answer"));
  EXPECT_TRUE(ends(judged_with(R"({"kind":"inconclusive","name":"x","value":"a latch gave up"})"), 2));
  EXPECT_TRUE(ends(judged_with(R"({"kind":"observation","name":"x","value":"cudaErrorMemoryAllocation"})"), 2,
                   "ran out of memory"));
}

TEST_F(Unanswered, ACapabilityQueryThatFailsIsNotALack) {
  const auto with_driver = [&](const std::string& trouble, const char* version) {
    Environment variables = with_trouble(trouble);
    variables["TEST_DRIVER"] = version;
    return run({"memory.both_ways", "--sim", "pxb-4"}, variables);
  };
  EXPECT_TRUE(ends(with_driver("attribute 125", "12010"), 2, "cuDeviceGetAttribute(125) returned the error 1"));
  EXPECT_TRUE(ends(with_driver("attribute 128", "13000"), 2, "does not say what it supports"));
  EXPECT_TRUE(ends(with_driver("attribute 128", "12010"), 0));  // It is newer than that driver.
  EXPECT_TRUE(ends(with_driver("process_list_fails", "13000"), 2, "RunningProcesses_v3 returned the error 999"));
  EXPECT_TRUE(ends(with_driver("topology_is_lost", "13000"), 2, "CommonAncestor returned the error 15"));
  EXPECT_TRUE(ends(with_driver("link_attributes", "13000"), 2, "cannot answer the query about atomics"));
}

TEST_F(Unanswered, TheVerdictSaysWhichKindsOfSharingAreAbsent) {
  const std::string machine = put("m.toml", "format = 1\nlinks = [\"X PHB\", \"PHB X\"]\npeers = false\n");
  EXPECT_TRUE(ends(run({"memory.both_ways", "vmm.both_ways", "--sim", machine}, with_trouble("no_ipc")), 0,
                   "skipped. This machine has no memory IPC, no event IPC, no peer access.\n"));
}

TEST_F(Unanswered, APairThatIsRefusedBeforeItsRolesStartKeepsItsRow) {
  const Ran ran = run({"copy.ipc_delivery", "copy.peer_streams", "--sim", "pxb-4"}, with_trouble("gpu_1_is_refused"));
  EXPECT_TRUE(ends(ran, 1, "3 of 4 GPUs tested"));
  const Json stored = results();
  ASSERT_EQ(stored["pairs"].size(), 13U);
  for (const Json& row : stored["pairs"]) {
    const bool has_gpu_1 = row["pair"][0] == 1 || row["pair"][1] == 1;
    EXPECT_EQ(row["mechanisms"]["ipc"], has_gpu_1 ? "blocked" : "pass") << row;
    EXPECT_TRUE(!has_gpu_1 || (row["status"] == "blocked" && row["mechanisms"]["copy_engine"] == "blocked")) << row;
  }
}

TEST_F(Unanswered, APairThatWasNeverReachedHasARowToo) {
  run({"memory.both_ways", "event.stream_wait", "--fail-fast", "--sim", "pxb-4", "--fault", "private_copy"});
  const Json stored = results();
  ASSERT_EQ(stored["pairs"].size(), 13U);
  for (const Json& row : stored["pairs"]) EXPECT_EQ(row["status"], "incomplete");
}

TEST_F(Unanswered, ALeakIsNotPutDownToANeighbourThatNobodySaw) {
  const Words readings{"memory.open_close_cycles", "lifetime.free_while_open", "context.*", "--sim", "single"};
  EXPECT_TRUE(ends(run(readings, with_trouble("no_process_list")), 0));
  EXPECT_TRUE(ends(ipc_cts({"record", folder()}), 0));
  EXPECT_TRUE(ends(run({"context.reading_is_device_wide", "--sim", "single", "--fault", "memory_reading_frozen"},
                       with_trouble("no_process_list")),
                   2, "NVML does not show who else"));
}

TEST_F(Unanswered, AnIdleNeighbourHidesNoLeakAndSpoilsNoReading) {
  const Words readings{"memory.open_close_cycles", "lifetime.free_*", "vmm.freed_*", "context.*", "--sim", "single"};
  EXPECT_TRUE(ends(run(readings, with_trouble("idle_neighbour")), 0));
  EXPECT_TRUE(ends(ipc_cts({"record", folder()}), 0));
  for (const auto& [id, fault] :
       {std::pair{"memory.open_close_cycles", "open_leaks_memory"}, {"vmm.freed_at_last_reference", "release_ignored"}})
    EXPECT_TRUE(
        ends(run({id, "--sim", "single", "--fault", fault}, with_trouble("idle_neighbour")), 1, "another change"));
}

TEST_F(Unanswered, TheFaultMatrixIsNotCompleteWithoutItsCases) {
  EXPECT_TRUE(ends(ipc_cts({"faults", "memory.both_ways", "context.peer_query", "--sim", busy_gpu()}), 2,
                   "memory.both_ways has no answer even without a fault"));
}

}  // namespace
}  // namespace cts
