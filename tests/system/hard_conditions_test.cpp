// Machines that fail under the suite, and cramped places to run it in.
#include "runner/isolation.hpp"
#include "system/commands.hpp"

namespace cts {
namespace {

class HardConditions : public Runs {
 protected:
  static Ran in_own_mounts(const std::string& script, const Words& arguments) {
    Words words{"unshare", "--mount", "sh", "-ec", script};
    if (geteuid() != 0) words.insert(words.begin() + 1, "--map-root-user");
    words.insert(words.end(), arguments.begin(), arguments.end());
    return execute(words);
  }
};

class HardConditionsWithMounts : public HardConditions {
  void SetUp() override {
    const std::string obstacle = obstacle_to(Isolation::private_shm);
    if (!obstacle.empty()) GTEST_SKIP() << obstacle;
  }
};
using SlowLimits = HardConditions;
using SlowHardConditions = HardConditionsWithMounts;

TEST_F(HardConditions, AGpuThatNoLongerAnswersStopsTheRunAndResumeGoesOn) {
  const Environment losing{{"LD_PRELOAD", real_root + "/tests/liblost_gpu.so"}, {"LOST_GPU_MARK", at("lost")}};
  const Ran ran = run({"event.no_timing", "event.stream_wait", "vmm.both_ways", "--sim", "single"}, losing);
  EXPECT_TRUE(ends(ran, 1, "stopping after event.stream_wait, because the machine no longer answers"));
  const auto statuses = [&] {
    const Json cases = results()["cases"];
    return Json{cases[0]["status"], cases[1]["status"], cases[2]["status"]};
  };
  EXPECT_EQ(statuses(), Json({"pass", "crash", "incomplete"}));
  fs::remove(at("lost"));
  const Words resume{"run", "--resume", "--out", folder()};
  EXPECT_TRUE(ends(ipc_cts(resume), 2, "that run had LD_PRELOAD="));
  EXPECT_TRUE(ends(ipc_cts(resume, losing), 1));
  EXPECT_EQ(statuses(), Json({"pass", "crash", "pass"}));
}

TEST_F(HardConditions, ResumeRefusesAChangedPlatform) {
  run({"memory.both_ways", "--sim", "pxb-4"});
  EXPECT_TRUE(ends(ipc_cts({"run", "--resume", "--out", folder()}, {{"CUDA_VISIBLE_DEVICES", "0,1,2"}}), 2,
                   "the platform has changed"));
}

TEST_F(HardConditionsWithMounts, AFullDiskIsAnErrorAndLeavesEarlierResultsReadable) {
  make_folder(at("disk"));
  const Ran ran = in_own_mounts(R"(mount -t tmpfs -o size=64k none "$1"
    "$0" run 'memory.*' --sim single --out "$1/out" || echo "exit $?"; cp -r "$1/out" "$2")",
                                {real_root + "/bin/ipc-cts", at("disk"), at("copy")});
  EXPECT_TRUE(has(ran.text, "No space left on device"));
  EXPECT_TRUE(ends(ran, 0, "exit 2"));
  const Ran judged = ipc_cts({"judge", at("copy")});
  EXPECT_TRUE(ends(judged, 2, " pass"));
  EXPECT_TRUE(has(judged.text, "never started"));
  EXPECT_TRUE(has(ipc_cts({"run", "--resume", "--out", at("copy"), "--verbose"}).text, "memory.wrong_release"));
  EXPECT_TRUE(fs::exists(at("copy/results.json")));
}

TEST_F(SlowLimits, ALowDescriptorLimitIsRaisedOrNamedButNeverAFailure) {
  const auto limited = [&](const std::string& limit) {
    fs::remove_all(at("out"));
    return execute({"sh", "-c", "ulimit " + limit + "; exec \"$@\"", "sh", real_root + "/bin/ipc-cts", "run",
                    "copy.ipc_delivery", "memory.many_importers", "pool.several", "--sim", "pxb-4", "--out",
                    at("out")});
  };
  EXPECT_TRUE(ends(limited("-Sn 16"), 0));
  EXPECT_TRUE(ends(limited("-n 48"), 0));
  for (int limit = 12; limit < 48; limit += 4) {
    const Ran ran = limited(fmt::format("-n {}", limit));
    EXPECT_TRUE(ran.code == 0 || ends(ran, 2, "open files")) << limit << ran.text;
  }
}

// vmm.sparse reserves 90 GiB there, and the simulator needs each address twice.
TEST_F(SlowLimits, TheSimulatorMakesDoWithFewerAddressesOrSaysThatItCannot) {
  const auto limited = [&](int gibibytes, const std::string& id) {
    fs::remove_all(at("out"));
    return execute({"sh", "-c", fmt::format("ulimit -v {}; exec \"$@\"", gibibytes << 20), "sh",
                    real_root + "/bin/ipc-cts", "run", id, "--sim", "single", "--out", at("out")});
  };
  EXPECT_TRUE(ends(limited(300, "vmm.sparse"), 0));
  EXPECT_TRUE(ends(limited(12, "memory.both_ways"), 0));
  EXPECT_TRUE(ends(limited(12, "vmm.sparse"), 2, "the simulator does not implement this"));
  EXPECT_TRUE(ends(execute({"grep", "-r", "ulimit -v", at("out/logs")}), 0));
}

TEST_F(SlowHardConditions, RunsTwiceAtOnceAsAnOrdinaryUserFromAReadOnlyPackageWithASmallShm) {
  ASSERT_TRUE(ends(execute({"cpack", "--config", real_root + "/CPackConfig.cmake", "-B", at("package")}), 0));
  fs::permissions(at(""), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  const std::string as_user = geteuid() == 0 ? "setpriv --reuid 1000 --regid 1000 --clear-groups" : "";
  const Ran ran = in_own_mounts(R"sh(cd "$0"; mkdir "read only" "work here"; chmod 777 "work here"
    tar -xzf package/*.tar.gz -C "read only" --strip-components=1; chmod -R a+rX "read only"
    mount --bind "read only" "read only"; mount -o remount,bind,ro "read only"; mount -t tmpfs -o size=64m none /dev/shm
    cd "work here"; export TMPDIR="$PWD"; PATH="$0/read only/bin:$PATH"
    $1 ipc-cts run --sim single >first & $1 ipc-cts run --sim single >second; wait $!
    $1 ipc-cts compare ipc-cts-results/*; $1 ipc-cts report "$(ls -d ipc-cts-results/* | head -n 1)" memory.open_flags --out bug
    ipc-cts --version; ipc-cts --help; head -n 1 "../read only/share/doc/ipc-cts/LICENSE"; echo "left:" $(ls -A . /dev/shm))sh",
                                {at(""), as_user});
  EXPECT_TRUE(ends(ran, 0, "THE SAME: 2 runs alike"));
  for (const char* part :
       {"ipc-cts 0.", "certify", "MIT License", "left: .: bug first ipc-cts-results second /dev/shm:\n"})
    EXPECT_TRUE(has(ran.text, part));
}

}  // namespace
}  // namespace cts
