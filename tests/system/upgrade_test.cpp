// Expected files and results that are older or newer than the suite's cases.
#include "system/commands.hpp"

namespace cts {
namespace {

class Upgrades : public Runs {
 protected:
  // A failure of a detail, which is red against a file that knows the check and only noted with no file.
  static inline const Words failing{"event.no_timing", "--sim", "single", "--fault", "imported_event_timed"};

  std::string recorded(const std::string& id) {
    run({id, "--sim", "single"});
    return ipc_cts({"record", folder()}).text;
  }

  Ran judged_by(const std::string& text) { return ipc_cts({"judge", folder(), "--expected", put("file.toml", text)}); }

  static std::string with_line(const std::string& text, const std::string& start, const std::string& line) {
    const auto at = text.find("\n" + start) + 1;
    return text.substr(0, at) + line + text.substr(text.find('\n', at));
  }
};

TEST_F(Upgrades, ACaseOrACheckThatIsNewerThanTheFileIsNamedAndJudgedAsWithNoFile) {
  const std::string file = recorded("event.no_timing");
  run(failing);
  EXPECT_TRUE(ends(judged_by(file), 1, "RED: 1 case failed"));
  const std::string named = "Newer than the expected file, and judged as with no file: event.no_timing";
  EXPECT_TRUE(ends(judged_by(with_line(file, "\"event.no_timing\" =", "")), 0, named + ".\n"));
  EXPECT_TRUE(ends(judged_by(with_line(file, "\"event.no_timing\" =", "\"event.no_timing\" = []")), 0, named + "/"));
}

TEST_F(Upgrades, AFileWithNoMarkKnowsTheFirstReleaseAndNoMore) {
  run(failing);
  EXPECT_TRUE(ends(judged_by("format = 1"), 1, "RED: 1 case failed"));
  const Ran newer = run({"harness.fails", "--sim", "single", "--expected", at("file.toml")}, {}, harness_root);
  EXPECT_TRUE(ends(newer, 1, "judged as with no file: harness.fails"));  // It is about integrity, and so still red.
  EXPECT_EQ(results()["newer_than_file"], Json({"harness.fails"}));
}

TEST_F(Upgrades, AnOldRunNeedNotHaveTheChecksOfANewerFile) {
  const std::string file =
      with_line(recorded("memory.open_twice"), "\"memory.open_twice\" =", R"("memory.open_twice" = ["later"])") +
      R"("memory.open_twice/later" = { observed = "yes" })";
  EXPECT_TRUE(ends(judged_by(file), 2, "made no check named \"later\""));
  edit_json_file(folder() + "/plan.json", [](Json& plan) { plan["version"] = "0.2.0"; });
  EXPECT_TRUE(ends(judged_by(file), 0));
}

TEST_F(Upgrades, TheH100sFileOfTheFirstReleaseStillJudgesItsBundle) {
  ASSERT_TRUE(ends(execute({"tar", "-xzf", SOURCE_ROOT "/tests/data/h100-bundle-format-1.tar.gz", "-C", at("")}), 0));
  const Ran ran = ipc_cts({"judge", at("bundle"), "--expected", SOURCE_ROOT "/tests/data/h100-expected-format-1.toml"});
  EXPECT_TRUE(ends(ran, 0, "GREEN: 127 cases passed, 4 failed as expected and 20 were skipped"));
  EXPECT_FALSE(has(ran.text, "newer than"));
}

TEST_F(Upgrades, AFileDoesNotDemandWhatAnOlderToolkitsBuildLacks) {
  run({"memory.both_ways", "--sim", "single"});
  const Ran recorded = ipc_cts({"record", folder()});
  EXPECT_TRUE(ends(recorded, 0, "\"dma_buf\""));
  for (const char* need : {"\"batch_copies\"", "\"sm_90\""}) EXPECT_FALSE(has(recorded.text, need));
}

TEST_F(Upgrades, AFileThatNearlyMatchesIsNamedWithTheDifference) {
  fs::copy(SOURCE_ROOT "/tests/data/h100-format-1", at("run"), fs::copy_options::recursive);
  edit_json_file(at("run/plan.json"), [](Json& plan) { plan["platform"]["driver"] = "999.1"; });
  EXPECT_TRUE(
      ends(ipc_cts({"judge", at("run")}), 0, "h100-80gb-hbm3.toml nearly matches, but the driver is 999.1, not 580"));
  edit_json_file(at("run/plan.json"), [](Json& plan) { plan["platform"]["gpus"][0]["name"] = "Another GPU"; });
  EXPECT_FALSE(has(ipc_cts({"judge", at("run")}).text, "nearly"));
}

}  // namespace
}  // namespace cts
