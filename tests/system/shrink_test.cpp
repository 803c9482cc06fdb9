// `report --shrink`, and the targets for the length of reproducers.
#include <regex>

#include "system/reports.hpp"

namespace cts {
namespace {

class Shrinking : public Reports {
 protected:
  void expect_fault_alone_to_show(const std::string& fault) {
    ASSERT_EQ(build().text, "");
    // As in the run: a fault may only let work start early.
    EXPECT_TRUE(ends(replay("single,work=eager", with_fault(fault)), 1));
    EXPECT_TRUE(ends(replay("single"), 0));
  }

  void expect_no_word_of_ours() const {
    const std::regex ours{R"(\b(cts|ranks?|roles?|latch\w*|poison\w*|scratch_buffers|kit|meet\w*|suite)\b|cts_)",
                          std::regex::icase};
    for (const auto& line : split(written("repro.cu"), '\n')) EXPECT_FALSE(std::regex_search(line, ours)) << line;
  }
};
using SlowShrinking = Shrinking;
using LongShrinking = Shrinking;

TEST_F(Shrinking, TheReusedHandleComesToItsSixCalls) {
  run({"memory.handle_after_reuse", "--sim", "single"});
  ASSERT_TRUE(ends(report("memory.handle_after_reuse", {"--shrink"}), 0, "It is shrunk"));
  EXPECT_TRUE(has(written("repro.cu"), R"(
  CHECK(cudaMalloc(&buffer_1, 4096));
  CHECK(cudaMalloc(&buffer_2, 4096));
  CHECK(cudaIpcGetMemHandle(&handle_1, buffer_2));
  CHECK(cudaFree(buffer_2));
  CHECK(cudaMalloc(&buffer_3, 4096));
  // FAILS HERE: wanted a new handle, and saw the old handle.
  CHECK(cudaIpcGetMemHandle(&handle_2, buffer_3));
)"));
  EXPECT_LE(lines(), 50U);
  EXPECT_FALSE(has(written("repro.cu"), "fork"));
  EXPECT_FALSE(has(written("repro.cu"), "__global__"));
}

TEST_F(Shrinking, ReplaysWithThePreloadsOfThePresentEnvironment) {
  run({"memory.open_twice", "--sim", "single"}, with_fault("second_open_refused"));
  EXPECT_TRUE(ends(report("memory.open_twice", {"--shrink"}), 2, "not shrunk, because the finding does not show"));
  EXPECT_TRUE(has(written("report.md"), "It is not shrunk"));
  EXPECT_TRUE(
      ends(report("memory.open_twice", {"--shrink"}, "", with_fault("second_open_refused")), 0, "It is shrunk"));
}

TEST_F(Shrinking, SaysWhyItCannot) {
  const std::string machine = put("m.toml", "format = 1\nlinks = [\"X\"]\n");
  run({"event.no_timing", "memory.open_flags", "--sim", machine});
  EXPECT_TRUE(ends(report("event.no_timing", {"--shrink"}), 2, "not shrunk, because there is no finding"));
  fs::remove(machine);
  EXPECT_TRUE(ends(report("memory.open_flags", {"--shrink"}), 2, "cannot read " + machine));
  EXPECT_TRUE(has_reproducer());
  EXPECT_FALSE(has(written("report.md"), machine));
}

TEST_F(SlowShrinking, EachKnownDeviationIsShortAndShows) {
  for (const char* id :
       {"memory.handle_after_reuse", "event.record_on_second_stream", "memory.open_flags", "pool.imported_pool"}) {
    SCOPED_TRACE(id);
    run({id, "--sim", "single"});
    ASSERT_TRUE(ends(report(id, {"--shrink"}), 0, "It is shrunk"));
    EXPECT_LE(lines(), 100U);
    expect_no_word_of_ours();
    ASSERT_EQ(build().text, "");
    EXPECT_TRUE(ends(replay("single"), 1, ": wanted "));
  }
}

// The first two come to a race if a wait for queued work is dropped. The others need a kernel, a held stream and a
// hang.
TEST_F(SlowShrinking, ASampleShowsWithItsFaultAndOnlyWithIt) {
  for (const auto& [id, fault] : {std::pair{"memory.graph", "graph_runs_once"},
                                  {"memory.neighbours_untouched", "export_zeroes"},
                                  {"memory.both_ways", "kernel_stores_dropped"},
                                  {"event.stream_wait", "wait_ignored"},
                                  {"event.wait_takes_current_record", "record_takes_later_work"},
                                  {"event.never_recorded", "wait_never_returns"}}) {
    SCOPED_TRACE(id);
    const bool hangs = std::string_view{fault} == "wait_never_returns";
    run({id, "--sim", "single", "--fault", fault, "--timeout", hangs ? "3" : "15"});
    ASSERT_TRUE(ends(report(id, {"--shrink"}), 0, "It is shrunk"));
    EXPECT_LE(lines(), has(written("repro.cu"), "leave_no_files") ? 140U : 120U);
    expect_no_word_of_ours();
    expect_fault_alone_to_show(fault);
  }
}

TEST_F(SlowShrinking, TheDriversFormsSharedFilesAndWaitingKernelsAreScripts) {
  for (const auto& [id, fault] : {std::pair{"driver.memory_handles", "driver_open_not_counted"},
                                  {"host.registered_file", "registration_is_a_copy"},
                                  {"copy.data_then_flag", "flag_overtakes_data"}}) {
    SCOPED_TRACE(id);
    run({id, "--sim", "single", "--fault", fault});
    ASSERT_TRUE(ends(report(id, {"--shrink"}), 0, "It is shrunk"));
    EXPECT_LE(lines(), 120U);
    expect_no_word_of_ours();
    expect_fault_alone_to_show(fault);
  }
}

TEST_F(SlowShrinking, ThreadsForksAndReadingsOfNvmlAreScripts) {
  for (const auto& [id, fault] : {std::pair{"driver.sync_memops", "pointer_sync_memops_ignored"},
                                  {"memory.threads", "thread_open_private"},
                                  {"lifetime.fork_before_init", "private_copy"},
                                  {"nvml.fabric_state", "fabric_state_unwritten"}}) {
    SCOPED_TRACE(id);
    run({id, "--sim", "single", "--fault", fault});
    ASSERT_TRUE(ends(report(id, {"--shrink"}), 0, "It is shrunk"));
    EXPECT_LE(lines(), 120U);
    expect_no_word_of_ours();
    expect_fault_alone_to_show(fault);
  }
}

// With the other fault there is nothing to judge: no dma-buf to measure, or flags whose data is never read.
TEST_F(SlowShrinking, AReproducerThatIsStoppedShortOfItsFindingCannotTell) {
  for (const auto& [id, fault, other] : {std::tuple{"driver.dma_buf", "dma_buf_too_short", "dma_buf_refused"},
                                         {"order.ll128", "ordering_ignored", "last_flag_lost"}}) {
    SCOPED_TRACE(id);
    run({id, "--sim", "single", "--fault", fault});
    ASSERT_TRUE(ends(report(id, {"--shrink"}), 0, "It is shrunk"));
    expect_no_word_of_ours();
    expect_fault_alone_to_show(fault);
    EXPECT_TRUE(ends(replay("single", with_fault(other)), 2, "could not run"));
  }
}

// The finding comes after another test of the case, which has lost its flags too.
TEST_F(SlowShrinking, AnEarlierLossDoesNotStopAReproducer) {
  run({"order.flags", "--sim", "single", "--fault", "last_flag_lost"});
  ASSERT_TRUE(ends(report("order.flags", {"--shrink"}), 0, "It is shrunk"));
  expect_fault_alone_to_show("last_flag_lost");
}

// Without the first record, the ring's second member races with the first one's write.
TEST_F(SlowShrinking, ARingKeepsTheRecordThatStartsIt) {
  run({"event.ring", "--sim", "single", "--fault", "wait_ignored"});
  ASSERT_TRUE(ends(report("event.ring", {"--shrink"}), 0, "It is shrunk"));
  const std::string program = written("repro.cu");
  EXPECT_LT(program.find("cudaEventRecord("), program.find("cudaStreamWaitEvent("));
  expect_fault_alone_to_show("wait_ignored");
}

TEST_F(SlowShrinking, ALostCopyBetweenTwoGpusKeepsItsPair) {
  run({"copy.peer_delivery", "--sim", "pxb-4-acs"});
  ASSERT_TRUE(ends(report("copy.peer_delivery", {"--shrink"}), 0, "It is shrunk"));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("pxb-4-acs"), 1));
  EXPECT_TRUE(ends(replay("pxb-4"), 0));
  EXPECT_TRUE(ends(replay("pxb-4,work=eager"), 0));
}

TEST_F(SlowShrinking, TheGpusOfTheRunAreNamedAndUsed) {
  const Environment selection{{"CUDA_VISIBLE_DEVICES", "2,3,0,1"}};
  run({"peer.lazy_owner_hidden", "copy.peer_delivery", "--sim", "pxb-4-acs"}, selection);
  ASSERT_TRUE(ends(report("copy.peer_delivery", {"--shrink"}), 0, "It is shrunk"));
  EXPECT_TRUE(has(written("report.md"), "CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=2,3,0,1 ./repro"));
  EXPECT_TRUE(has(written("repro.cu"), "CUDA_VISIBLE_DEVICES=2,3,0,1"));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("pxb-4-acs", selection), 1));
  ASSERT_TRUE(ends(report("peer.lazy_owner_hidden"), 0));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("pxb-4", selection), 0));
}

TEST_F(SlowShrinking, OnOtherGpusThanTheRunsAReproducerCannotTell) {
  run({"peer.query_agrees", "--sim", "pxb-4", "--fault", "enable_refused"});
  ASSERT_TRUE(ends(report("peer.query_agrees", {"--shrink"}), 0, "It is shrunk"));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("pxb-4", with_fault("enable_refused")), 1));
  EXPECT_TRUE(ends(replay("nvswitch-8"), 0));
  for (const char* machine : {"single", "no-peer-2"}) EXPECT_TRUE(ends(replay(machine), 2, "could not run"));
  run({"peer.bad_arguments", "--sim", "pxb-4", "--fault", "enable_accepts_anything"});
  ASSERT_TRUE(ends(report("peer.bad_arguments", {"--shrink"}), 0, "It is shrunk"));
  ASSERT_EQ(build().text, "");
  EXPECT_TRUE(ends(replay("pxb-4"), 0));
  EXPECT_TRUE(ends(replay("nvswitch-8"), 2, "could not run"));
  EXPECT_TRUE(ends(replay("pxb-4", {{"CUDA_VISIBLE_DEVICES", ""}}), 2, "cudaErrorNoDevice"));
}

TEST_F(LongShrinking, EveryFaultThatACheckCatchesOnOneGpuGetsAShortFaithfulReproducer) {
  std::vector<std::size_t> lengths;
  std::size_t findings = 0;
  for (const CaseInfo& info : read_catalogue(real_root + "/share/ipc-cts/cases.json")) {
    if (info.shape == Shape::walk) continue;  // `explore` shrinks those.
    for (const auto& fault : info.catches) {
      SCOPED_TRACE(info.id + " " + fault);
      const bool is_slow = info.profile == Profile::full;
      if (run({info.id, "--sim", "single", "--fault", fault, "--disruptive", "--timeout", is_slow ? "120" : "15"})
              .code != 1)
        continue;
      const Json checks = results()["cases"][0]["checks"];
      const bool is_by_check = std::ranges::any_of(
          checks, [](const Json& check) { return check["status"] == "fail" && check["verdict"] != "known"; });
      const Ran reported = report(info.id, {"--shrink"});
      ASSERT_TRUE(ends(reported, has(reported.text, "It is shrunk") ? 0 : 2, "Wrote"));
      fmt::print("{} {}{}: {}\n", info.id, fault, is_by_check ? "" : " (no check)", split(reported.text, '\n').back());
      std::fflush(stdout);
      findings += is_by_check ? 1 : 0;
      if (!has_reproducer()) continue;
      if (is_by_check) lengths.push_back(lines());
      expect_no_word_of_ours();
      expect_fault_alone_to_show(fault);
    }
  }
  ASSERT_GT(lengths.size(), 100U);
  std::ranges::sort(lengths);
  fmt::print("{} findings, {} with a script, median {} lines\n", findings, lengths.size(), lengths[lengths.size() / 2]);
  EXPECT_LE(lengths[lengths.size() / 2], 100U);
  EXPECT_GE(lengths.size() + 4, findings);
}

}  // namespace
}  // namespace cts
