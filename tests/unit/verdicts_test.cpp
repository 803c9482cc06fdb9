#include <random>

#include "base/text.hpp"
#include "features/record/recording.hpp"
#include "unit/samples.hpp"

namespace cts {
namespace {

// What the expected file says of a check.
enum class Column { no_file, no_line, agrees, differs };

Verdict verdict_of(Status status, Column column, const std::string& claim = "strict",
                   const std::string& value = "value") {
  Expectations expectations{.deviations = sample_deviations()};
  expectations.claims.by_id = {{"strict", {.kind = ClaimKind::integrity}}, {"minor", {.kind = ClaimKind::detail}}};
  if (column != Column::no_file) expectations.file.emplace();
  if (column == Column::agrees) expectations.file->lines["a.b/c"] = {status, value};
  if (column == Column::differs)
    expectations.file->lines["a.b/c"] = {status == Status::pass ? Status::fail : status, "another value"};
  return judge_outcome("a.b", {.name = "c", .status = status, .value = value, .claim = claim}, expectations,
                       sample_platform())
      .verdict;
}

std::vector<Verdict> row_of(Status status, const std::string& claim = "strict", const std::string& value = "value") {
  std::vector<Verdict> row;
  for (const Column column : {Column::no_file, Column::no_line, Column::agrees, Column::differs})
    row.push_back(verdict_of(status, column, claim, value));
  return row;
}

using Verdicts = std::vector<Verdict>;

TEST(Verdicts, OfAPass) {
  EXPECT_EQ(verdict_of(Status::pass, Column::no_file), Verdict::expected);
  EXPECT_EQ(verdict_of(Status::pass, Column::no_line), Verdict::expected);
  EXPECT_EQ(verdict_of(Status::pass, Column::differs), Verdict::improved);
}

TEST(Verdicts, OfEachKindOfFailure) {
  for (const Status status : {Status::fail, Status::blocked, Status::crash, Status::timeout}) {
    EXPECT_EQ(row_of(status), (Verdicts{Verdict::regressed, Verdict::regressed, Verdict::known, Verdict::changed}));
  }
}

TEST(Verdicts, OfAFailedDetail) {
  EXPECT_EQ(row_of(Status::fail, "minor"),
            (Verdicts{Verdict::noted, Verdict::regressed, Verdict::known, Verdict::changed}));
}

TEST(Verdicts, OfAKnownDeviation) {
  EXPECT_EQ(row_of(Status::fail, "strict", "known value"),
            (Verdicts{Verdict::known, Verdict::known, Verdict::known, Verdict::changed}));
}

TEST(Verdicts, ADeviationCoversOnlyItsOwnClaimAndStatus) {
  EXPECT_EQ(verdict_of(Status::fail, Column::no_line, "minor", "known value"), Verdict::regressed);
  EXPECT_EQ(verdict_of(Status::crash, Column::no_line, "strict", "known value"), Verdict::regressed);
}

TEST(Verdicts, OfAnObservation) {
  EXPECT_EQ(row_of(Status::observed), (Verdicts{Verdict::fresh, Verdict::fresh, Verdict::expected, Verdict::changed}));
}

TEST(Verdicts, OfWhatProvesNothing) {
  EXPECT_EQ(row_of(Status::inconclusive), Verdicts(4, Verdict::unjudged));
  EXPECT_EQ(row_of(Status::unsupported), Verdicts(4, Verdict::uncovered));
  EXPECT_EQ(row_of(Status::incomplete), Verdicts(4, Verdict::unjudged));
  EXPECT_EQ(row_of(Status::error), Verdicts(4, Verdict::unjudged));
}

TEST(Verdicts, ASkipIsRedIfTheFileHasTheNeed) {
  const Expectations expectations{.file = ExpectedFile{.has = {Need::pools, Need::events}}};
  const auto verdict = [&](Need need) {
    return judge_outcome("a.b", {.status = Status::unsupported, .need = need}, expectations, sample_platform()).verdict;
  };
  EXPECT_EQ(verdict(Need::pools), Verdict::regressed);
  EXPECT_EQ(verdict(Need::vmm), Verdict::uncovered);
  EXPECT_EQ(verdict(Need::events), Verdict::uncovered);  // the machine has it, and one pair does not
}

ExitCode code_of(const std::vector<Status>& statuses) {
  std::vector<CaseResult> cases;
  cases.reserve(statuses.size());
  for (const Status status : statuses)
    cases.push_back(judge_case({.id = "a.b", .outcomes = {{.name = "c", .status = status}}}, {}, sample_platform()));
  return exit_code(cases, {});
}

TEST(ExitCodes, FollowTheContract) {
  EXPECT_EQ(code_of({Status::pass, Status::unsupported}), ExitCode::green);
  EXPECT_EQ(code_of({Status::pass, Status::inconclusive}), ExitCode::unjudged);
  EXPECT_EQ(code_of({Status::error, Status::fail}), ExitCode::red);
  EXPECT_EQ(code_of({Status::pass, Status::incomplete}), ExitCode::unjudged);
  EXPECT_EQ(code_of({Status::unsupported, Status::unsupported}), ExitCode::skipped);
  EXPECT_EQ(code_of({Status::unsupported, Status::inconclusive}), ExitCode::unjudged);
  EXPECT_EQ(code_of({}), ExitCode::unjudged);
}

const Outcome spoiled_reading{.name = "c", .status = Status::inconclusive, .by_neighbour = true};

TEST(ExitCodes, AReadingThatANeighbourSpoiledIsExcusedButProvesNothing) {
  const auto code = [](const std::vector<Outcome>& outcomes) {
    return exit_code({judge_case({.id = "a.b", .outcomes = outcomes}, {}, sample_platform())}, {});
  };
  EXPECT_EQ(code({spoiled_reading, {"d", Status::pass}}), ExitCode::green);
  EXPECT_EQ(code({spoiled_reading}), ExitCode::unjudged);
}

TEST(Coverage, AGpuThatOnlyRefusedOrStalledWasNotTested) {
  for (const Status status : all_of<Status>()) {
    const CaseRun run{.id = "a.b",
                      .outcomes = {{"c", Status::pass}, {.name = "d", .status = status, .pair = Pair{0, 1}}}};
    const bool answered = status == Status::pass || status == Status::fail || status == Status::observed;
    EXPECT_EQ(count_gpus_tested({judge_case(run, {}, sample_platform(2))}), answered ? 2 : 1) << name_of(status);
  }
}

TEST(Journals, AFindingBeforeAnyRankNamesAMechanismTakesTheCasesFirst) {
  const CaseRun run = interpret("a.b", 1,
                                {{record::Round{"0->1"}, Pair{0, 1}},
                                 {record::Blocked{}},
                                 {record::Round{"1->0"}, Pair{1, 0}},
                                 {record::Via{Mechanism::ipc}},
                                 {record::RoundEnd{}},
                                 {record::End{}}});
  EXPECT_EQ(run.outcomes.at(0).mechanism, Mechanism::ipc);
}

TEST(Journals, ANameThatOnlyEndsLikeTheCompletionIsNotIt) {
  const CaseRun run = interpret("a.b", 1,
                                {{record::Round{"0->1"}, Pair{0, 1}},
                                 {record::Inconclusive{"copy_completed", "no answer"}},
                                 {record::GaveUp{"no memory"}},
                                 {record::End{}}});
  ASSERT_EQ(run.outcomes.size(), 2U);
  EXPECT_EQ(run.outcomes[0].name, "0->1/completed");
  EXPECT_TRUE(run.outcomes[0].is_completion());
  EXPECT_EQ(run.outcomes[1].scope, "0->1");
  EXPECT_EQ(run.outcomes[1].local_name, "copy_completed");
  EXPECT_FALSE(run.outcomes[1].is_completion());
}

TEST(Verdicts, ALineThatNothingAnswers) {
  const auto verdict = [](const std::string& name, Status other) {
    const Expectations expectations{.file = ExpectedFile{.lines = {{"a.b/" + name, {Status::crash, "SIGSEGV"}}}}};
    return judge_case({.id = "a.b", .outcomes = {{.name = "c", .status = other}}, .completed = {"completed"}},
                      expectations, sample_platform())
        .verdict;
  };
  EXPECT_EQ(verdict("completed", Status::pass), Verdict::improved);
  EXPECT_EQ(verdict("importer_clean_up", Status::pass), Verdict::improved);
  EXPECT_EQ(verdict("misspelt", Status::pass), Verdict::unjudged);
  EXPECT_EQ(verdict("later", Status::unsupported), Verdict::uncovered);
}

TEST(PlatformDifferences, OnlyLossesAreRed) {
  const Platform before = sample_platform(3);
  const ExpectedFile file{
      .gpu = "Sample GPU", .gpus = 3, .driver = "580", .has = before.has, .links = before.links, .peers = before.peers};
  const auto reds = [&](const Platform& now) {
    const auto found = platform_differences(file, now);
    return std::ranges::count_if(found, &Difference::is_red);
  };
  Platform upgraded = before;
  upgraded.driver = "590.1";
  EXPECT_EQ(platform_differences(file, upgraded).size(), 1U);
  EXPECT_EQ(reds(upgraded), 0);
  EXPECT_EQ(reds(sample_platform(4)), 0);
  EXPECT_EQ(reds(sample_platform(2)), 1);
  EXPECT_EQ(reds(sample_platform(3, "SYS")), 3);
  Platform poorer = before;
  poorer.peers[0][2] = false;
  std::erase(poorer.has, Need::events);
  EXPECT_EQ(reds(poorer), 2);
  Platform relabelled = before;
  relabelled.links[0][1] = "NV4";
  EXPECT_EQ(reds(relabelled), 0);
}

TEST(PlatformDifferences, ANeedThatIsNewerThanTheRunIsNotLost) {
  const ExpectedFile file{.has = {Need::large_memory}};
  Platform platform = sample_platform();
  EXPECT_TRUE(platform_differences(file, platform).empty());
  platform.decide(Need::large_memory, false, "small");
  EXPECT_TRUE(platform_differences(file, platform).at(0).is_red);
}

TEST(PlatformDifferences, TheNearestFileShowsAGpuGoneOrALinkChanged) {
  const std::vector<ExpectedFile> files{
      {.name = "far", .gpu = "Sample GPU", .gpus = 8, .driver = "570"},
      {.name = "near", .gpu = "Sample GPU", .gpus = 2, .links = sample_platform(2).links}};
  using Texts = std::vector<std::string>;
  EXPECT_EQ(nearest_miss(files, sample_platform(1))->differences, Texts{"1 GPU visible, not 2"});
  EXPECT_EQ(nearest_miss(files, sample_platform(2, "SYS"))->differences, Texts{"the link 0->1 is SYS, not PXB"});
}

using Recording = WithScratch;

TEST_F(Recording, ThenJudgingIsGreenAndAnyOneChangeIsRed) {
  std::mt19937 random{20240229};
  const std::vector<Status> statuses{Status::pass,    Status::observed, Status::fail,
                                     Status::blocked, Status::crash,    Status::timeout};
  const std::vector<std::string> values{"plain", "\"quoted\" \\", "two\nlines", "\t\x01\x7f", "caf\xC3\xA9", ""};
  const Platform platform = sample_platform(2);
  for (int trial = 0; trial < 50; ++trial) {
    CaseRun run{.id = "a.b"};
    for (int index = 0; index < 6; ++index) {
      run.outcomes.push_back(
          {"check " + std::to_string(index), statuses[random() % statuses.size()], values[random() % values.size()]});
    }
    const std::string text = replaced(record_expected({.platform = platform}, {run}, {}, {}).text, "reason = \"\"",
                                      "reason = \"explained\"");
    const Expectations expectations{.file = read_expected(put("recorded.toml", text), sample_cases(), {})};
    ASSERT_TRUE(expectations.file->matches(platform));
    ASSERT_EQ(conclude({.platform = platform}, {judge_case(run, expectations, platform)}, expectations).code,
              ExitCode::green)
        << text;
    Outcome& changed = run.outcomes[random() % run.outcomes.size()];
    if (changed.status == Status::pass || random() % 2 == 0) {
      changed.status = changed.status == Status::pass ? Status::fail : Status::pass;
    } else {
      changed.value += "!";
    }
    ASSERT_EQ(exit_code({judge_case(run, expectations, platform)}, {}), ExitCode::red) << text;
  }
}

TEST_F(Recording, RefusesWhatCannotBeExpected) {
  const auto run = [](Status status, const char* value) {
    return CaseRun{.id = "a.b", .outcomes = {{"c", status, value}}};
  };
  const auto error = [](const std::vector<CaseRun>& runs) {
    return error_of([&] { record_expected({.platform = sample_platform()}, runs, {}, {}); });
  };
  EXPECT_TRUE(has(error({run(Status::error, "x")}), "`error`"));
  EXPECT_TRUE(has(error({run(Status::incomplete, "x")}), "`incomplete`"));
  EXPECT_TRUE(has(error({run(Status::inconclusive, "x"), run(Status::pass, "x")}), "`inconclusive`"));
  const CaseRun beside_a_neighbour{.id = "a.b", .outcomes = {spoiled_reading}};
  EXPECT_TRUE(has(error({beside_a_neighbour}), "a.b/c has no answer"));
  EXPECT_EQ(error({beside_a_neighbour, run(Status::observed, "x")}), "no error");
  EXPECT_TRUE(has(error({run(Status::observed, "x"), run(Status::observed, "y")}), "in one repeat"));
  EXPECT_FALSE(record_expected({.platform = sample_platform()}, {run(Status::observed, "x")}, {}, {}).lacks_reasons);
  const RecordedFile file = record_expected({.platform = sample_platform()}, {run(Status::fail, "x")}, {}, {});
  EXPECT_TRUE(file.lacks_reasons);
  const std::string unexplained = put("recorded.toml", file.text);
  EXPECT_TRUE(has(error_of([&] { read_expected(unexplained, sample_cases(), {}); }), "written reason"));
}

}  // namespace
}  // namespace cts
