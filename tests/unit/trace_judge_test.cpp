// The judging of what the simulator cannot run: kernels with pointers, graphs, and logs that are damaged.
#include <random>

#include "base/text.hpp"
#include "features/trace/findings.hpp"
#include "log_maker.hpp"
#include "log_mending.hpp"
#include "rules/rules.hpp"
#include "support.hpp"

namespace cts::trace {
namespace {

using capture::LogMaker;

constexpr Word shared = 0x7f0000000000;
constexpr Word imported = 0x7f1000000000;
constexpr Word own = 0x7f2000000000;
constexpr Word pinned = 0x7f3000000000;
constexpr Word pageable = 0x1000;
constexpr Word bytes = 1U << 22U;

// An owner and a peer that share a buffer. Each also has one of its own, and some pinned memory.
class MadeUpTrace : public WithScratch {
 protected:
  MadeUpTrace() {
    for (LogMaker* side : {&*owner_, &*peer_}) {
      side->call(Kind::allocate, {.object = own, .size = bytes});
      side->call(Kind::allocate_host, {.object = pinned, .size = bytes});
    }
    owner_->call(Kind::allocate, {.object = shared, .size = bytes});
    owner_->call(Kind::export_memory, {.object = shared, .key = 7});
    peer_->call(Kind::open, {.object = imported, .flags = 1, .key = 7});
  }

  static void launch(std::optional<LogMaker>& side, const char* kernel, const std::vector<Word>& pointers) {
    side->launch(side->name(kernel), pointers);
  }
  void owner_writes() { owner_->call(Kind::memset, {.object = shared, .size = bytes}); }
  void peer_reads(Word size = bytes) {
    peer_->call(Kind::blocking_copy, {.object = pageable, .other = imported, .size = size});
  }

  TraceReport report() {
    for (auto* side : {&peer_, &owner_}) {
      if (*side) (*side)->be_seen_alive();
      side->reset();
    }
    Places places;
    static const Claims claims = read_claims(SOURCE_ROOT "/conformance/claims");
    return report_on({TraceFolder{at("")}}, claims, {}, places);
  }

  std::string found() {
    std::vector<std::string> all;
    for (const TraceFinding& finding : report().findings) all.push_back(name_of(finding.severity) + " " + finding.rule);
    return joined(all);
  }

  std::optional<LogMaker> owner_{std::in_place, at("")};
  std::optional<LogMaker> peer_{std::in_place, at("")};
};

constexpr const char* fill = "_Z4fillPf";         // (float*)
constexpr const char* scale = "_Z5scalePfPKf";    // (float*, const float*)
constexpr const char* sloppy = "_Z5scalePfS_";    // (float*, float*)
constexpr const char* barrier = "_Z7barrierPPj";  // (unsigned**)

TEST_F(MadeUpTrace, ADmaBufMustBeAlignedToThePagesOfItsOwnHost) {
  owner_->call(Kind::surroundings, {.count = 65536});
  owner_->call(Kind::export_dma_buf, {.object = own, .size = 8192}, {}, 1);
  EXPECT_EQ(found(), "error dma_buf.unaligned");
}

TEST_F(MadeUpTrace, AKernelThatCanWriteNowhereElseRacesWithARead) {
  launch(owner_, scale, {shared, own});
  peer_reads();
  EXPECT_EQ(found(), "warning access.race");
}

TEST_F(MadeUpTrace, AKernelThatMayOnlyReadDoesNot) {
  launch(owner_, scale, {own, shared});
  launch(owner_, sloppy, {own, shared});
  peer_reads();
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, NorDoesOneThatMayAddAnOffset) {
  launch(owner_, fill, {shared});
  peer_reads(bytes / 2);
  const TraceReport judged = report();
  EXPECT_TRUE(judged.findings.empty());
  EXPECT_TRUE(has(joined(judged.remarks), "1 possible race"));
}

TEST_F(MadeUpTrace, NorDoesAPointerThatMayBeTheEndOfARange) {
  launch(owner_, sloppy, {shared, shared + bytes / 2});
  peer_->call(Kind::memset, {.object = imported + bytes / 2, .size = bytes / 2});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, TwoBlockingStreamsAreOrderedOnlyByLegacyWorkBetweenThem) {
  owner_->call(Kind::memset, {.object = shared, .stream = 64, .size = bytes});
  owner_->call(Kind::memset, {.object = own, .size = bytes});
  owner_->call(Kind::wait_for_stream, {.stream = 128});
  peer_reads();
  owner_->call(Kind::memset, {.object = shared, .stream = 64, .size = bytes});
  owner_->call(Kind::wait_for_stream, {.stream = 192});
  peer_reads();
  const TraceReport judged = report();
  ASSERT_EQ(judged.findings.size(), 1U);
  EXPECT_EQ(judged.findings[0].count, 1U);
}

TEST_F(MadeUpTrace, AMemsetOfPinnedMemoryAndATimeBetweenEventsAreWaits) {
  owner_writes();
  owner_->call(Kind::memset, {.object = pinned, .size = bytes});
  peer_reads();
  for (const Word event : {8, 16}) owner_->call(Kind::create_event, {.object = event});
  owner_writes();
  owner_->call(Kind::record, {.object = 8});
  owner_->call(Kind::query_event, {.object = 16, .other = 8});
  peer_reads();
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, AWaitForAnEventEndsTheDoubtAboutAHostFunction) {
  peer_->call(Kind::create_event, {.object = 8});
  peer_->call(Kind::host_function, {.stream = 64});
  peer_->call(Kind::record, {.object = 8, .stream = 64});
  peer_->call(Kind::wait_for_event, {.object = 8});
  owner_writes();
  peer_reads();
  EXPECT_EQ(found(), "error access.race");
}

TEST_F(MadeUpTrace, AClosedAddressMayComeBackAsHostMemory) {
  owner_->call(Kind::allocate, {.object = shared + bytes, .size = bytes});
  owner_->call(Kind::export_memory, {.object = shared + bytes, .key = 8});
  peer_->call(Kind::open, {.object = imported + bytes, .flags = 1, .key = 8});
  peer_->call(Kind::close, {.object = imported + bytes});
  peer_->call(Kind::blocking_copy, {.object = imported + bytes, .other = imported, .size = bytes});
  owner_writes();
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, APoolsFreeThatIsHeldUpMayComeAfterTheImporters) {
  owner_->call(Kind::create_pool, {.object = 8, .type = 1});
  owner_->call(Kind::export_pool, {.object = 8, .key = 20});
  owner_->call(Kind::allocate_async, {.object = shared + bytes, .other = 8, .size = bytes});
  owner_->call(Kind::export_pointer, {.object = shared + bytes, .key = 21});
  peer_->call(Kind::import_pool, {.object = 8, .key = 20});
  peer_->call(Kind::import_pointer, {.object = imported + bytes, .other = 8, .key = 21});
  owner_->call(Kind::host_function, {});
  owner_->call(Kind::free_async, {.object = shared + bytes});
  peer_->call(Kind::blocking_copy, {.object = pageable, .other = imported + bytes, .size = bytes});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, TwoKernelsAreNeverARace) {
  launch(owner_, fill, {shared});
  launch(peer_, fill, {imported});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, KernelsThatMayMeetAtAFlagOrderTheCopiesAroundThem) {
  owner_writes();
  launch(owner_, barrier, {own});
  launch(peer_, barrier, {own});
  peer_->call(Kind::wait_for_gpu, {});
  peer_reads();
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, PlainKernelsOnPrivateMemoryDoNot) {
  owner_writes();
  launch(owner_, fill, {own});
  launch(peer_, fill, {own});
  peer_reads();
  EXPECT_EQ(found(), "error access.race");
}

TEST_F(MadeUpTrace, AFlagMayBeSetAfterTheReaderHasStartedToWait) {
  owner_writes();
  launch(peer_, scale, {own, imported});
  owner_->call(Kind::write_value, {.object = shared});
  peer_->call(Kind::wait_for_gpu, {});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, ButNotAfterItHasFinished) {
  owner_writes();
  launch(peer_, scale, {own, imported});
  peer_->call(Kind::wait_for_gpu, {});
  owner_->call(Kind::write_value, {.object = shared});
  EXPECT_EQ(found(), "warning access.race");
}

TEST_F(MadeUpTrace, WhatCanTellTheHostOfTheWritesEndHidesARace) {
  const std::vector<std::function<void()>> ways{
      [&] { owner_->call(Kind::host_function, {}); }, [&] { owner_->call(Kind::graph_launch, {}); },
      [&] { owner_->call(Kind::write_value, {.object = pinned}); },
      [&] { owner_->call(Kind::copy, {.object = pinned, .other = own, .size = 4}); },
      [&] { launch(owner_, fill, {pinned}); }};
  for (const auto& tell : ways) {
    owner_writes();
    tell();
    peer_reads();
    owner_->call(Kind::wait_for_gpu, {});
  }
  EXPECT_EQ(found(), "");
  EXPECT_TRUE(has(joined(report().remarks), "the end of 5 queued operations"));
}

TEST_F(MadeUpTrace, PollingAFlagIsOnlyANote) {
  owner_->call(Kind::memset, {.object = shared, .size = 4});
  peer_reads(4);
  EXPECT_EQ(found(), "note access.race");
}

TEST_F(MadeUpTrace, RowsThatInterleaveDoNotRace) {
  owner_->call(Kind::memset, {.object = shared, .size = 512, .count = 8, .object_span = 7 * 1024});
  peer_->call(Kind::memset, {.object = imported + 512, .size = 512, .count = 8, .object_span = 7 * 1024});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, WorkThatIsCapturedIsNotRun) {
  owner_->call(Kind::begin_capture, {.stream = 64});
  owner_->call(Kind::memset, {.object = shared, .stream = 64, .size = bytes});
  owner_->call(Kind::end_capture, {.stream = 64});
  peer_reads();
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, AKernelOnAnotherProcessesAddressIsBlamedOnceItFaults) {
  launch(peer_, fill, {shared});
  peer_->call(Kind::wait_for_gpu, {}, {}, 700);
  EXPECT_EQ(found(), "error use.not_imported");
}

TEST_F(MadeUpTrace, AnOpenThatIsAlreadyMappedIsLedBackToTheMissingClose) {
  owner_->call(Kind::free, {.object = shared});
  owner_->call(Kind::allocate, {.object = shared, .size = bytes});
  owner_->call(Kind::export_memory, {.object = shared, .key = 8});
  peer_->call(Kind::open, {.flags = 1, .key = 8}, {}, 208);
  EXPECT_EQ(found(), "error free.while_imported, error close.missing");
}

TEST_F(MadeUpTrace, AnImporterThatEndsUnseenBlamesNoLaterFree) {
  peer_.reset();
  owner_->call(Kind::free, {.object = shared});
  EXPECT_EQ(found(), "");
}

TEST_F(MadeUpTrace, ARefusalToShareTheHostsMemoryIsOnlyAProbe) {
  owner_->call(Kind::create_physical, {.size = bytes, .type = capture::descriptor_handle, .gpu = capture::no_gpu}, {},
               1);
  owner_->call(Kind::free, {.object = shared});
  peer_reads();
  const TraceReport judged = report();
  ASSERT_EQ(judged.findings.size(), 1U);
  EXPECT_EQ(judged.findings[0].blame, Blame::program);
}

TEST_F(MadeUpTrace, ARefusalOnAGpuCastsDoubtOnLaterMistakesButNotOnTheirFlags) {
  owner_->call(Kind::create_physical, {.size = bytes, .type = capture::descriptor_handle}, {}, 1);
  owner_->call(Kind::free, {.object = shared});
  peer_reads();
  peer_->call(Kind::enable_peer, {.flags = 1}, {}, 1);
  std::map<std::string, Blame> blames;
  for (const TraceFinding& finding : report().findings) blames[finding.rule] = finding.blame;
  EXPECT_EQ(blames, (decltype(blames){{"call.refused", Blame::unknown},
                                      {"free.while_imported", Blame::unknown},
                                      {"flags.not_zero", Blame::program}}));
}

TEST_F(MadeUpTrace, AnImportWithNoExportIsNeverClean) {
  peer_->call(Kind::open, {.object = imported + bytes, .flags = 1, .key = 99});
  const TraceReport judged = report();
  EXPECT_EQ(judged.verdict, TraceVerdict::unknown);
  EXPECT_TRUE(has(joined(judged.gaps), "export is not in the trace"));
}

TEST_F(MadeUpTrace, AMistakeIsStillFoundAfterMuchHasBeenForgotten) {
  for (Word turn = 1; turn <= 20'000; ++turn) {
    owner_->call(Kind::create_event, {.object = 8, .flags = 6});
    owner_->call(Kind::export_event, {.object = 8, .key = 100 + turn});
    owner_->call(Kind::destroy_event, {.object = 8});
  }
  owner_->call(Kind::free, {.object = shared});
  peer_reads();
  const TraceReport judged = report();
  ASSERT_EQ(judged.findings.size(), 1U);
  EXPECT_EQ(judged.findings[0].calls.size(), 3U);
}

TEST_F(MadeUpTrace, NoCutAndNoChangedBitIsClean) {
  peer_reads();
  ASSERT_EQ(report().verdict, TraceVerdict::clean);
  const fs::path file = entries_of(at("logs")).back();
  const std::string sound = read_bytes(file, mebibyte).substr(0, read_log(file).sound_bytes);
  for (std::size_t place = 0; place < sound.size(); ++place) {
    std::string changed = sound;
    changed[place] = static_cast<char>(changed[place] ^ 1 << place % 8);
    for (const std::string& damaged : {sound.substr(0, place), changed}) {
      write_file(file, damaged);
      const std::string error = error_of([&] { EXPECT_TRUE(has(joined(report().gaps), file)) << place; });
      EXPECT_TRUE(error == "no error" || has(error, "upgrade ipc-cts")) << error;
    }
  }
}

TEST_F(MadeUpTrace, AnyLogWithSoundChecksumsIsJudged) {
  const ScratchFolder stored;
  ASSERT_EQ(std::system(shell_line({"tar", "-xzf", SOURCE_ROOT "/tests/data/h100-traces-format-1.tar.gz", "-C",
                                    stored.path(), "generated.1.0"})
                            .c_str()),
            0);
  const TraceFolder folder{stored.path() / "generated.1.0"};
  const Claims claims = read_claims(SOURCE_ROOT "/conformance/claims");
  std::mt19937_64 random{1};
  std::set<std::string> rules;
  for (const fs::path& file : folder.log_files()) {
    const std::string sound = read_bytes(file, mebibyte);
    for (int trial = 0; trial < 300; ++trial) {
      std::string changed = sound;
      const auto some_word = [&] {
        return sizeof(capture::LogHeader) + random() % (sound.size() - sizeof(capture::LogHeader)) / 8 * 8;
      };
      for (int time = 0; time < 6; ++time)
        changed.replace(some_word(), 8, time == 0 ? std::string(8, '\xff') : sound.substr(some_word(), 8));
      write_file(file, capture::with_fitting_checksums(changed));
      Places places;
      for (const TraceFinding& finding : report_on({folder}, claims, {}, places).findings) rules.insert(finding.rule);
    }
    write_file(file, sound);
  }
  EXPECT_GE(rules.size(), 3U);
}

TEST(TraceRules, EachThatCanBeReportedHasItsWordingAndNoOther) {
  std::set<std::string> reported;
  for (const CallRule rule : all_of<CallRule>()) reported.insert(id_of(rule));
  for (const rules::Rule rule : all_of<rules::Rule>()) reported.insert(id_of(rule));
  reported.erase("free.implicit_wait");
  std::set<std::string> worded;
  const std::string manual = read_text(SOURCE_ROOT "/docs/reference.md", mebibyte);
  for (const auto& [id, rule] : read_claims(SOURCE_ROOT "/conformance/claims").rules) {
    if (!rule.finding.empty()) worded.insert(id);
    EXPECT_TRUE(!rule.finding.empty() || has(manual, "`" + id + "`†")) << id;
  }
  EXPECT_EQ(worded, reported);
}

}  // namespace
}  // namespace cts::trace
