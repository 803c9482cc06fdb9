// What a run must leave alone, and odd surroundings that must cost it nothing.
#include "runner/isolation.hpp"
#include "system/reports.hpp"

namespace cts {
namespace {

using NoHarm = Runs;

// Each script has a /dev/shm and process numbers of its own. It gets the program as $0, and a scratch folder as $1.
class OthersFiles : public Reports {
 protected:
  void SetUp() override {
    const std::string obstacle = obstacle_to(Isolation::pid);
    if (!obstacle.empty()) GTEST_SKIP() << obstacle;
  }

  Ran in_a_container(const std::string& script, const std::string& root = real_root) {
    Words words{"unshare",
                "--pid",
                "--fork",
                "--mount-proc",
                "--kill-child",
                "sh",
                "-ec",
                "mount -t tmpfs none /dev/shm; cd /dev/shm\n" + script,
                root + "/bin/ipc-cts",
                at("")};
    if (geteuid() != 0) words.insert(words.begin() + 1, "--map-root-user");
    return execute(words);
  }
};

TEST_F(OthersFiles, ThatAppearDuringARunWithARanksNumberAreSpared) {
  const Ran ran = in_a_container(R"sh(
    "$0" run isolation.pid_namespace --repeat 10 --sim single --out "$1/out" & run=$!
    count=1
    while kill -0 $run 2>/dev/null; do
      count=$((count + 1)); : >cuda.shm.0.1.$count; : >cuda.shm.3e8.1.$count; sleep 0.005
    done
    wait $run; echo "made $((2 * count - 2)), and left $(ls | wc -l)"; [ $((2 * count - 2)) = "$(ls | wc -l)" ])sh");
  EXPECT_TRUE(ends(ran, 0, "GREEN"));
}

TEST_F(OthersFiles, AreNotReplacedByTheDriverOfARankWithTheSameNumber) {
  const Ran ran = in_a_container(R"sh(
    for number in $(printf '%x ' $(seq 200)); do echo theirs >"cuda.shm.0.$number.1"; done
    "$0" run isolation.equal_pids event.query --sim single --out "$1/out"
    echo "left: $(ls | wc -l), $(cat cuda.shm.* | grep -c theirs)")sh");
  EXPECT_TRUE(ends(ran, 0, "left: 200, 200"));
}

TEST_F(OthersFiles, ThatTakeARanksNameAfterItStartedStopItsRound) {
  const Ran ran = in_a_container(R"sh("$0" run harness.name_is_taken --sim single --out "$1/out" || cat cuda.shm.*)sh",
                                 harness_root);
  EXPECT_TRUE(ends(ran, 0, "the driver was about to replace another process's file"));
  EXPECT_TRUE(ran.text.ends_with("theirs"));
}

using SlowOthersFiles = OthersFiles;

// Under `exec` the simulator makes no such file, so the reproducer runs as the launcher of a probe.
TEST_F(SlowOthersFiles, AreAllThatAReproducerLeaves) {
  const auto beside_files_numbered = [&](int count) {
    put("launcher", fmt::format(R"sh([ "$2" = probe ] || exec "$@"
      for number in $(printf '%x ' $(seq 200)); do echo theirs >/dev/shm/cuda.shm.0.$number.{}; done
      {{ "${{0%/*}}/repro"; echo "exit $?"; }} >"$0.log"; exec "$@")sh",
                                count));
    return in_a_container(
        R"sh(rm -f "$1/launcher.log"; "$0" platform --sim single --launcher "sh $1/launcher" >/dev/null
      cat "$1/launcher.log"; echo "left: $(ls | wc -l), $(cat cuda.shm.* | grep -c theirs)")sh");
  };
  ASSERT_NO_FATAL_FAILURE(expect_faithful("event.record_on_second_stream", "single"));
  fs::copy(out_ + "/repro", at("repro"), fs::copy_options::overwrite_existing);
  const Ran beside_others = beside_files_numbered(2);
  for (const char* part : {"exit 1\n", "left: 200, 200"}) EXPECT_TRUE(ends(beside_others, 0, part));
  const Ran in_their_way = beside_files_numbered(1);
  for (const char* part : {"is taken", "left: 200, 200"}) EXPECT_TRUE(ends(in_their_way, 0, part));
}

TEST_F(NoHarm, AClosedOutputLosesNoReport) {
  for (const std::string ending : {">&- 2>&- <&-", "| true", ">/dev/full"}) {
    fs::remove_all(at("out"));
    execute({"sh", "-c", R"("$0" run --profile quick --sim single --out "$1" )" + ending, real_root + "/bin/ipc-cts",
             at("out")});
    EXPECT_EQ(read_stored_json(at("out/results.json"), 1)["exit_code"], 0) << ending;
    EXPECT_TRUE(fs::exists(at("out/report.html")));
    EXPECT_TRUE(ends(ipc_cts({"judge", at("out")}), 0));
  }
  EXPECT_TRUE(ends(execute({"sh", "-c", R"("$0" record "$1" >&-)", real_root + "/bin/ipc-cts", at("out")}), 2,
                   "cannot write to standard output"));
}

// The deadline is longer than the test may take.
TEST_F(NoHarm, ABlockedOrIgnoredChildSignalCostsNoDeadline) {
  for (const std::string how : {"--block-signal", "--ignore-signal"}) {
    const Command command{{"env", how + "=CHLD", real_root + "/bin/ipc-cts", "run", "memory.both_ways", "--sim",
                           "single", "--timeout", "86400", "--out", at(how)}};
    EXPECT_TRUE(ends(Background{command}.finish(100), 0, "GREEN")) << how;
  }
}

TEST_F(NoHarm, ABadTemporaryFolderIsNamed) {
  for (const std::string& path : {at("absent"), put("a file", "")}) {
    EXPECT_TRUE(ends(run({"memory.both_ways", "--sim", "single"}, {{"TMPDIR", path}}), 2, path + ": No"));
    EXPECT_TRUE(ends(execute({SOURCE_ROOT "/ctest_scripts/run"}, {{"TMPDIR", path}}), 2, "Set TMPDIR"));
  }
}

TEST_F(NoHarm, AnAnswerThatWasLostIsNoSuccess) {
  ASSERT_TRUE(ends(execute({"tar", "-xzf", SOURCE_ROOT "/tests/data/h100-bundle-format-1.tar.gz", "-C", at("")}), 0));
  for (const std::string words : {"judge $1", "verify $1", "explain nccl", "list", "platform --sim single",
                                  "compare --verify $1", "faults --list", "doctor --sim single"}) {
    const auto with = [&](const std::string& ending) {
      return execute({"bash", "-o", "pipefail", "-c", fmt::format("\"$0\" {}{}", words, ending),
                      real_root + "/bin/ipc-cts", at("bundle")});
    };
    EXPECT_TRUE(ends(with(" >/dev/full"), 2, "cannot write to standard output")) << words;
    EXPECT_TRUE(words != "judge $1" || ends(with(" | true"), 0));
  }
}

TEST_F(NoHarm, NoCommandWritesIntoItsInputOrABundleOrOverAnotherKindOfFile) {
  ASSERT_TRUE(ends(execute({"tar", "-xzf", SOURCE_ROOT "/tests/data/h100-bundle-format-1.tar.gz", "-C", at("")}), 0));
  const std::string bundle = at("bundle");
  const std::string id = "memory.handle_after_reuse";
  run({id, "--sim", "single", "--expected", put("empty.toml", "format = 1\n")});
  fs::create_directory_symlink(bundle, at("link"));
  fs::create_symlink("/dev/null", at("nothing"));
  const std::string notes = put("notes.html", "<!DOCTYPE html>\nmine");
  const auto contents = [&] {
    return execute({"sh", "-c", R"(find "$0" -type f -exec cksum {} +; find "$0")", at("")}).text;
  };
  const std::string before = contents();
  for (const Words& words : std::vector<Words>{{"compare", bundle, folder(), "--html", folder() + "/plan.json"},
                                               {"compare", bundle, folder(), "--html", at("link/new/page.html")},
                                               {"compare", "--verify", bundle, "--verdicts", bundle + "/SHA256SUMS"},
                                               {"report", bundle, id, "--out", bundle},
                                               {"report", folder(), id, "--out", folder() + "/bug"},
                                               {"report", folder(), id, "--out", bundle + "/bug"},
                                               {"share", folder(), "--out", folder() + "/shared.tar.gz"},
                                               {"record", folder(), "--update", folder() + "/expected.toml"},
                                               {"run", id, "--sim", "single", "--out", bundle + "/again"}}) {
    EXPECT_TRUE(ends(ipc_cts(words), 2, "it would change the results")) << joined(words, " ");
  }
  for (const char* option : {"--html", "--verdicts"}) {
    for (const std::string& file : {notes, at("nothing")})
      EXPECT_TRUE(ends(ipc_cts({"compare", "--verify", bundle, option, file}), 2, "exists and is no"));
  }
  EXPECT_EQ(contents(), before);
  const Words both{"compare", "--verify", bundle, "--html", at("page.html"), "--verdicts", at("nodes.txt")};
  for (int time = 0; time < 2; ++time) EXPECT_TRUE(ends(ipc_cts(both), 0));
}

}  // namespace
}  // namespace cts
