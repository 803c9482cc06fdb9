// Keeping an expected file up to date, as the maker of a layer does.
#include "system/commands.hpp"

namespace cts {
namespace {

class Baselines : public Runs {
 protected:
  Ran run_against_file(const std::string& glob, const std::string& fault = "") {
    Words words{glob, "--sim", "single", "--expected", file_};
    if (!fault.empty()) words.insert(words.end(), {"--fault", fault});
    return run(words);
  }
  Ran update(const Words& more = {}) {
    Words words{"record", folder(), "--update", file_};
    words.insert(words.end(), more.begin(), more.end());
    return ipc_cts(words);
  }
  [[nodiscard]] std::string text() const { return read_bytes(file_, mebibyte); }

  std::string recorded_ = "# Ours.\n" + read_text(SOURCE_ROOT "/expected/sim-single.toml", mebibyte);
  std::string file_ = put("ours.toml", recorded_);
};

TEST_F(Baselines, GoRedThenGreenAndComeBackWhenTheFaultIsMended) {
  ASSERT_TRUE(ends(run_against_file("memory.open_*", "open_refused"), 1));
  EXPECT_TRUE(ends(update(), 2, "--reason"));
  EXPECT_EQ(text(), recorded_);
  EXPECT_TRUE(ends(update({"--reason", "Our \"layer\" refuses it."}), 0, "+ \"memory.open_twice/completed\""));
  EXPECT_TRUE(ends(run_against_file("memory.open_*", "open_refused"), 0, "Our \"layer\" refuses it."));
  EXPECT_TRUE(ends(update(), 0, "unchanged"));

  ASSERT_TRUE(ends(run_against_file("memory.open_*"), 1, "no longer fails"));
  EXPECT_TRUE(ends(update(), 0, "- \"memory.open_twice/completed\""));
  EXPECT_EQ(text(), recorded_);
}

TEST_F(Baselines, AnUpdateKeepsTheLinkTheModeAndTheLineEnds) {
  const std::string target = put("kept/file.toml", replaced(recorded_, "\n", "\r\n"));
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(target, mode);
  fs::remove(file_);
  fs::create_symlink(target, file_);
  ASSERT_TRUE(ends(run_against_file("memory.open_twice", "open_refused"), 1));
  ASSERT_TRUE(ends(update({"--reason", "why"}), 0, "1 added, 0 changed, 0 dropped"));
  EXPECT_TRUE(fs::is_symlink(file_));
  EXPECT_EQ(fs::status(target).permissions(), mode);
  EXPECT_TRUE(has(text(), "reason = \"why\" }\r\n"));
  EXPECT_EQ(entries_of(at("kept")).size(), 1U);
}

// The limit kills it in the middle of writing.
TEST_F(Baselines, AnUpdateThatIsKilledLeavesTheOldFileAndNothingElse) {
  ASSERT_TRUE(ends(run_against_file("memory.open_twice", "open_refused"), 1));
  const auto before = entries_of(at(""));
  const Ran ran = execute({"sh", "-c", R"(ulimit -f 1; "$0" record "$1" --update "$2" --reason why; echo $?)",
                           real_root + "/bin/ipc-cts", folder(), file_});
  EXPECT_TRUE(has(ran.text, std::to_string(128 + SIGXFSZ)));
  EXPECT_TRUE(comes_true([&] { return entries_of(at("")) == before; }));
  EXPECT_EQ(text(), recorded_);
}

TEST_F(Baselines, AFileThatCannotBeReadOrIsOfHardwareIsLeftAlone) {
  ASSERT_TRUE(ends(run_against_file("memory.open_twice"), 0));
  for (const auto& [contents, cause] :
       {std::pair{recorded_ + "oops\n", "ours.toml:"},
        {recorded_ + "'memory.gone/x' = { observed = 'y' }\n", "no case named"},
        {read_text(SOURCE_ROOT "/expected/h200.toml", mebibyte), "this run is simulated"}}) {
    write_file(file_, contents);
    EXPECT_TRUE(ends(update({"--reason", "why"}), 2, cause));
    EXPECT_EQ(text(), contents);
  }
  fs::remove(file_);
  EXPECT_TRUE(ends(update(), 2, "No such file"));
}

TEST_F(Baselines, MovingToAnotherPlatformNamesTheCasesThatWereNotRunThere) {
  ASSERT_TRUE(ends(run({"memory.open_twice", "--sim", "laptop"}), 0));
  const Ran ran = update();
  EXPECT_TRUE(ends(ran, 0, "+ simulated = \"laptop\""));
  EXPECT_TRUE(has(ran.text, "as the earlier platform had them: context."));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), "--expected", file_}), 0, "GREEN"));
}

TEST_F(Baselines, ACheckThatADifferenceTookAwayIsNoMisspeltName) {
  const auto expect_one_update_to_do = [&](const Ran& ran, const char* difference) {
    EXPECT_TRUE(has(ran.text, difference));
    EXPECT_FALSE(has(ran.text, "made no check named"));
    ASSERT_TRUE(ends(update(), 0));
    EXPECT_TRUE(ends(ipc_cts({"judge", folder(), "--expected", file_}), 0));
  };
  edit_file(file_, R"(large_open" = { observed = "cudaErrorNotPermitted" })",
            R"(large_open" = { observed = "cudaSuccess" }
"lifetime.stale_handle/large_shows_new_data" = { observed = "yes" })");
  expect_one_update_to_do(run_against_file("lifetime.stale_handle"), "changed lifetime.stale_handle/large_open");
  write_file(file_, read_text(SOURCE_ROOT "/expected/sim-pxb-4.toml", mebibyte));
  expect_one_update_to_do(run({"peer.attributes", "--sim", "nvswitch-8", "--expected", file_}), "is NV18, not SYS");
}

TEST_F(Baselines, ANewFileTakesOneReasonForAllItsFailures) {
  ASSERT_TRUE(ends(run_against_file("memory.open_*", "open_refused"), 1));
  write_file(file_, ipc_cts({"record", folder(), "--reason", "why"}).text);
  EXPECT_TRUE(ends(ipc_cts({"judge", folder(), "--expected", file_}), 0, "GREEN"));
}

TEST_F(Baselines, WhatWasExcludedIsSaidInTheVerdict) {
  const std::string said = "Excluded, and not tested: memory.open_close_cycles, memory.open_flags";
  EXPECT_TRUE(ends(run({"--exclude", "memory.open_*", "memory.open_*", "memory.both_ways", "--exclude", "pool.*",
                        "--sim", "single"}),
                   0, said));
  EXPECT_EQ(results()["cases"].size(), 1U);
  EXPECT_EQ(results()["excluded"].size(), 3U);
  EXPECT_TRUE(has(read_text(folder() + "/junit.xml", mebibyte), said));
  EXPECT_TRUE(has(read_text(folder() + "/report.html", mebibyte), said));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 0, said));
  const Words resume{"run", "--resume", "--out", folder(), "memory.open_*", "memory.both_ways", "--exclude"};
  for (const auto& [glob, code] : {std::pair{"memory.open_*", 0}, {"memory.open_flags", 2}}) {
    Words words = resume;
    words.emplace_back(glob);
    EXPECT_TRUE(ends(ipc_cts(words), code, code == 0 ? said : "--exclude is not as it was"));
  }
  EXPECT_TRUE(ends(run({"--exclude", "memroy.*", "--sim", "single"}), 2, "no case matches"));
  EXPECT_TRUE(ends(run({"--exclude", "*", "--sim", "single"}), 2, "leaves no case"));
}

TEST_F(Baselines, ARequirementThatIsNotMetOrNotTestedIsNotGreen) {
  EXPECT_TRUE(ends(run({"memory.open_twice", "--sim", "single", "--require", "gpus=1,has=pools"}), 0, "GREEN"));
  EXPECT_TRUE(ends(run({"memory.open_twice", "--sim", "single", "--require", "gpus=8"}), 1, "8 GPUs are required"));
  EXPECT_EQ(results()["unmet_requirements"].size(), 1U);
  EXPECT_TRUE(has(read_text(folder() + "/junit.xml", mebibyte), "<failure"));
  EXPECT_TRUE(ends(ipc_cts({"judge", folder()}), 1, "does not meet --require gpus=8"));
  EXPECT_TRUE(ends(run({"memory.open_twice", "--sim", "pxb-4", "--require", "gpus=4"}), 2, "1 tested of 4"));
  EXPECT_TRUE(ends(run({"memory.open_twice", "--sim", "jetson", "--require", "has=legacy_memory"}), 1, "is required"));
  EXPECT_TRUE(ends(run({"--sim", "single", "--require", "gpu=8"}), 2, "unknown key"));
  EXPECT_FALSE(fs::exists(folder()));
}

}  // namespace
}  // namespace cts
