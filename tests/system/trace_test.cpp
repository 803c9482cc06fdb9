// The `trace` command, and `judge` on its folders.
#include "system/traces.hpp"

namespace cts {
namespace {

class Tracing : public Traces {
 protected:
  const Words early_free{mistakes, "free_while_open", "wrong"};
  const Words correct{mistakes, "free_while_open", "right"};

  [[nodiscard]] Words shell(const std::string& script) const { return {"sh", "-c", script, mistakes}; }

  Ran suppressing(const std::string& text) {
    return trace(early_free, {"--sim", "single", "--suppress", put("accepted.toml", text)});
  }
};

TEST_F(Tracing, AFindingHasItsCallsAndTheirLinesInEveryReport) {
  const Ran ran = trace(early_free);
  const Words source = split(read_text(SOURCE_ROOT "/tests/trace/memory_mistakes.cpp", mebibyte), '\n');
  const auto is_the_free = [](const std::string& line) -> bool { return has(line, "// the early free"); };
  const auto line = std::ranges::find_if(source, is_the_free) - source.begin() + 1;
  const std::string place = fmt::format("memory_mistakes.cpp:{}", line);
  for (const std::string part :
       {"error free.while_imported: 4 MiB of memory was freed while another process had it open.", "cudaFree  <- here",
        "cudaMemcpyAsync, and CUDA reported success", place.c_str(), "1 mistake in 2 processes. Your program exited 0.",
        "SIMULATED"})
    EXPECT_TRUE(ends(ran, 1, part));
  const Json stored = report();
  EXPECT_EQ(stored["verdict"], "findings");
  ASSERT_EQ(stored["findings"].size(), 1U);
  const Json& finding = stored["findings"][0];
  EXPECT_EQ(Json({finding["rule"], finding["severity"], finding["blame"], finding["count"]}),
            Json({"free.while_imported", "error", "program", 1}));
  const Json& calls = finding["calls"];
  EXPECT_EQ(Json({calls[0]["function"], calls[1]["function"], calls[1]["result"], calls[1]["line"]}),
            Json({"cudaIpcOpenMemHandle", "cudaFree", "cudaSuccess", line}));
  EXPECT_NE(calls[0]["pid"], calls[1]["pid"]);
  for (const char* file : {"/junit.xml", "/report.html"}) EXPECT_TRUE(has(read_text(folder() + file, mebibyte), place));
  EXPECT_TRUE(ends(execute({"xmllint", "--xpath", "count(//failure)", folder() + "/junit.xml"}), 0, "1"));
}

TEST_F(Tracing, RepeatsAreFolded) {
  EXPECT_TRUE(ends(trace(shell(R"("$0" never_close wrong; "$0" never_close wrong)")), 1, "(6 times)"));
}

TEST_F(Tracing, WithoutDebugInformationACallHasItsSymbolAndStoredLinesOutliveTheProgram) {
  fs::copy(mistakes, at("copy"));
  ASSERT_TRUE(ends(trace({at("copy"), "free_while_open", "wrong"}), 1, "steps.cpp:"));
  const std::string first = folder();
  ASSERT_TRUE(ends(execute({"strip", "--strip-debug", at("copy")}), 0));
  EXPECT_TRUE(ends(trace({at("copy"), "free_while_open", "wrong"}), 1, "copy (mistakes::open)"));
  EXPECT_TRUE(ends(ipc_cts({"judge", first}), 1, "steps.cpp:"));
  fs::remove(first + "/places.json");
  EXPECT_FALSE(has(ipc_cts({"judge", first}).text, "mistakes::open")) << "That is another program by now.";
}

TEST_F(Tracing, APythonProgramGetsItsOwnLine) {
  if (execute({"python3", "-c", "import sys; sys.exit(sys.version_info[1] not in (11, 12))"}).code != 0) GTEST_SKIP();
  const std::string script =
      put("closing.py", "import ctypes\nruntime = ctypes.CDLL(None)\nruntime.cudaIpcCloseMemHandle(64)\n");
  EXPECT_TRUE(ends(trace({"python3", script}), 1, "closing.py:3  cudaIpcCloseMemHandle gave"));
}

TEST_F(Tracing, TheCommandKeepsItsStreamsAndItsExitCode) {
  const Words words = tracing(shell(R"("$0" free_while_open right; cat; exit 7)"));
  const Ran ran = execute({"sh", "-c", "echo input | " + shell_line(words) + " 2>/dev/null; echo code $?"});
  EXPECT_EQ(ran.text, "input\ncode 7\n");
  EXPECT_TRUE(ends(trace(shell(R"("$0" free_while_open wrong; exit 7)")), 1, "Your program exited 7"));
  EXPECT_TRUE(ends(trace({"true"}), 2, "No process used CUDA"));
  EXPECT_EQ(report()["verdict"], "unknown");
  EXPECT_TRUE(ends(trace({at("absent")}), 2, "cannot run"));
}

TEST_F(Tracing, ASignalIsPassedOn) {
  Background traced{{tracing(shell(fmt::format(
      R"("$0" free_while_open right; trap 'exit 9' USR1; touch '{}'; while :; do sleep 0.02; done)", at("ready"))))}};
  ASSERT_TRUE(comes_true([&] { return fs::exists(at("ready")); }));
  kill(traced.pid(), SIGUSR1);
  EXPECT_TRUE(ends(traced.finish(), 9, "No mistake found in 2"));
}

TEST_F(Tracing, AHangIsJudgedWhileItLastsAndAfterAKill) {
  Background traced{{tracing({mistakes, "hang"})}};
  const auto is_waiting = [&] {
    return has(ipc_cts({"judge", folder()}).text, "cudaEventSynchronize has not returned");
  };
  ASSERT_TRUE(comes_true([&] { return static_cast<bool>(is_waiting()); }));
  const Ran during = ipc_cts({"judge", folder()});
  for (const char* part : {"is still running", "not waiting in CUDA", "cudaEventRecord"})
    EXPECT_TRUE(ends(during, 2, part));
  kill(-traced.pid(), SIGKILL);
  traced.finish();
  EXPECT_TRUE(comes_true([&] { return !has(ipc_cts({"judge", folder()}).text, "still running"); }));
  EXPECT_TRUE(has(ipc_cts({"judge", folder()}).text, "cudaEventSynchronize never returned"));
}

TEST_F(Tracing, AFailureThatNoRuleExplainsIsNotTheProgramsFault) {
  EXPECT_TRUE(ends(
      trace(correct, {"--sim", put("refusing.toml", "format = 1\nlinks = [\"X\"]\nopens_memory_handles = false\n")}), 1,
      "A legal call failed"));
  EXPECT_EQ(report()["findings"][0]["blame"], "platform");
  EXPECT_TRUE(ends(trace(correct, {"--sim", "single", "--fault", "private_copy"}), 0, "FAULT INJECTED: private_copy"));
}

TEST_F(Tracing, RanksShareAFolderAndTheLastJudgesIt) {
  const auto rank = [&](const char* number, const std::string& script) {
    Words words{real_root + "/bin/ipc-cts", "trace", "--sim", "single", "--", "sh", "-c", script, mistakes};
    words.insert(words.begin(),
                 {"env", "-C", at(""), "SLURM_JOB_ID=5", "SLURM_STEP_ID=0", fmt::format("SLURM_PROCID={}", number)});
    return Command{words};
  };
  Background slow{rank("1", R"("$0" free_while_open right; touch ready; until [ -e go ]; do sleep 0.02; done)")};
  ASSERT_TRUE(comes_true([&] { return fs::exists(at("ready")); }));
  EXPECT_TRUE(ends(Background{rank("0", R"("$0" free_while_open wrong)")}.finish(), 0, "the last `trace` command"));
  put("go", "");
  const Ran last = slow.finish();
  for (const char* part : {"rank 0, pid", "1 mistake in 4 processes"}) EXPECT_TRUE(ends(last, 1, part));
  EXPECT_TRUE(ends(Background{rank("2", R"("$0" free_while_open right)")}.finish(), 1, "in 6 processes"))
      << "It is late.";
  EXPECT_TRUE(ends(Background{rank("0", R"("$0" free_while_open right)")}.finish(), 0, "in 2 CUDA"))
      << "It is a new run.";
}

TEST_F(Tracing, TheFoldersOfTwoContainersAreJudgedTogether) {
  ASSERT_TRUE(ends(trace(early_free), 1));
  fs::remove_all(folder() + "/commands");
  fs::copy(folder(), at("other"), fs::copy_options::recursive);
  fs::remove(entries_of(folder() + "/logs").front());
  fs::remove(entries_of(at("other/logs")).back());
  EXPECT_FALSE(has(ipc_cts({"judge", folder()}).text, "free.while_imported"));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), at("other")}), 1, "free.while_imported"));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), at("nothing")}), 2, "is not a trace"));
}

TEST_F(Tracing, ALogThatIsFullCutOrMissingIsNeverClean) {
  const std::string mark = "LD_PRELOAD=libipc-cts-trace-preload.so";
  const Words walk{
      "env",   mark,      real_root + "/bin/ipc-cts", "explore", "--sim", "single", "--seed", "1", "--steps", "5000",
      "--out", at("walk")};
  EXPECT_TRUE(ends(trace(walk, {"--sim", "single", "--max-size", "64K"}), 2, "Raise --max-size"));
  EXPECT_EQ(rules(false), std::set<std::string>{});
  for (const fs::path& log : entries_of(folder() + "/logs")) EXPECT_LE(fs::file_size(log), 64U << 10U);
  ASSERT_TRUE(ends(trace(correct), 0));
  const fs::path log = entries_of(folder() + "/logs").front();
  fs::resize_file(log, fs::file_size(log) - 8);
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 2, "is cut short"));
  EXPECT_TRUE(ends(execute({"xmllint", "--xpath", "count(//error)", folder() + "/junit.xml"}), 0, "1"));
  fs::remove(log);
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 2, "is missing"));
}

TEST_F(Tracing, AProgramThatCannotWriteItsLogRunsAsBefore) {
  const Ran ran = trace(shell(R"(ulimit -f 4; "$0" free_while_open right >/dev/null 2>&1; echo ran $?)"));
  EXPECT_TRUE(ends(ran, 2, "ran 0"));
}

TEST_F(Tracing, AProcessThatUsesTheGpuUntracedIsNoticed) {
  const std::string device = put("dev/nvidia-uvm", "x");
  const std::string python =
      "import mmap, sys, time; f = open(sys.argv[1]); m = mmap.mmap(f.fileno(), 1, prot=1); time.sleep(1.5)";
  const std::string script =
      R"("$0" free_while_open right; env -u LD_PRELOAD )" + shell_line({"python3", "-c", python, device});
  EXPECT_TRUE(ends(trace(shell(script)), 2, "used CUDA and was not traced"));
}

TEST_F(Tracing, NothingOfTheEnvironmentOrTheCommandLineIsStored) {
  trace(shell(R"("$0" free_while_open wrong # hunter2)"), {"--sim", "single"}, {{"API_TOKEN", "hunter2"}});
  EXPECT_TRUE(ends(execute({"grep", "-r", "hunter2", folder()}), 1));
}

TEST_F(Tracing, ANameStaysTextInEveryReport) {
  fs::copy(mistakes, at("<b>&\x1b\xff"));
  ASSERT_TRUE(ends(execute({"strip", at("<b>&\x1b\xff")}), 0));
  const Ran ran = trace({at("<b>&\x1b\xff"), "free_while_open", "wrong"});
  EXPECT_TRUE(ends(ran, 1, "<b>&"));
  EXPECT_FALSE(has(ran.text, "\x1b"));
  EXPECT_TRUE(has(read_text(folder() + "/report.html", mebibyte), "&lt;b&gt;&amp;"));
  EXPECT_TRUE(ends(execute({"xmllint", "--noout", folder() + "/junit.xml"}), 0));
  EXPECT_EQ(report()["verdict"], "findings");
}

TEST_F(Tracing, ASuppressionNamesARuleAndAPlaceWithAReason) {
  const std::string start = "format = 1\n[[suppress]]\nrule = \"free.while_imported\"\nreason = \"known\"\n";
  for (const char* place : {"", "file = \"memory_mistakes.cpp\"", "file = \"tests/trace/*\"", "library = \"mistakes\""})
    EXPECT_TRUE(ends(suppressing(start + place), 0, "suppressed free.while_imported: known")) << place;
  EXPECT_EQ(report()["findings"][0]["suppressed"], "known");
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 0, "No other mistake"));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), "--suppress", put("none.toml", "format = 1")}), 1));
  EXPECT_TRUE(ends(suppressing("\xEF\xBB\xBF" + replaced(start, "\n", "\r\n")), 0));
  EXPECT_TRUE(ends(suppressing(start + "file = \"mistakes.cpp\""), 1, "accepted.toml:2"));
  EXPECT_TRUE(ends(suppressing(replaced(start, "imported", "open")), 2, "there is no rule"));
  EXPECT_TRUE(ends(suppressing(replaced(start, "known", " ")), 2, "say why"));
}

TEST_F(Tracing, ASuppressionHoldsForRepeatsThatHaveNoStack) {
  const std::string file =
      put("loop.toml", "format = 1\n[[suppress]]\nrule = 'access.race'\nfile = 'main.cpp'\nreason = 'known'");
  EXPECT_TRUE(ends(trace({mistakes, "race_often"}, {"--sim", "single,work=eager", "--suppress", file}), 0,
                   "(30000 times): known"));
}

TEST_F(Tracing, ADescendantThatOutlivesTheCommandIsAwaited) {
  EXPECT_TRUE(ends(trace(shell(R"("$0" free_while_open right; (sleep 0.3; "$0" free_while_open wrong) &)")), 1));
}

TEST_F(Tracing, ADamagedSideFileLosesNoFinding) {
  ASSERT_TRUE(ends(trace(early_free), 1));
  for (const fs::path& file : {entries_of(folder() + "/commands").front(), fs::path{folder()} / "places.json"})
    write_file(file, "{");
  for (const char* part : {"steps.cpp:", "is damaged"}) EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 1, part));
}

TEST_F(Tracing, BadCommandLinesAreRefusedAndLoseNothing) {
  ASSERT_TRUE(ends(trace(correct), 0));
  EXPECT_TRUE(ends(ipc_cts({"trace", "--sim", "single", "--out", folder(), "--", "true"}), 2, "already holds a trace"));
  EXPECT_TRUE(ends(ipc_cts({"trace", "--sim", "single", "--out", at(""), "--", "true"}), 2, "is not empty"));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 0));
  EXPECT_TRUE(ends(ipc_cts({"trace"}), 2, "name a command"));
  for (const char* size : {"1", "-1", "lots", ""})
    EXPECT_TRUE(ends(trace(correct, {"--max-size", size}), 2, "--max-size")) << size;
  EXPECT_TRUE(ends(trace(correct, {}, {{"CUDA_INJECTION64_PATH", "other.so"}}), 2, "CUDA loads only one tool"));
}

TEST_F(Tracing, ThePrintedVariablesTraceWhatAnotherStarts) {
  if (!fs::exists(real_root + "/lib/ipc-cts/trace")) GTEST_SKIP() << "The toolkit has no CUPTI.";
  const Ran printed = execute(
      {"sh", "-c", R"("$0" trace --print-env --out "$1" 2>/dev/null)", real_root + "/bin/ipc-cts", at("a folder")});
  EXPECT_TRUE(ends(printed, 0, "CUDA_INJECTION64_PATH="));
  const std::string script =
      "set -a\n" + printed.text +
      R"(test -f "$CUDA_INJECTION64_PATH" && LD_PRELOAD=libipc-cts-trace-preload.so:$LD_PRELOAD "$0" free_while_open wrong)";
  ASSERT_TRUE(ends(ipc_cts({"exec", "--sim", "single", "--", "sh", "-c", script, mistakes}), 0));
  EXPECT_TRUE(ends(ipc_cts({"judge", at("a folder")}), 1, "free.while_imported"));
}

}  // namespace
}  // namespace cts
