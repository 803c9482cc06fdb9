// From traces to scripts, and shrinking, with no process and no GPU.
#include <random>

#include "channel/trace_buffer.hpp"
#include "kit/snippets/among_visible.cuh"
#include "reproducer/script/ordering.hpp"
#include "reproducer/script/shrinking.hpp"
#include "reproducer/script/statements.hpp"
#include "support.hpp"

namespace cts::script {
namespace {

Variable buffer(std::uint64_t id) { return {Type::pointer, id}; }
const Variable digest{Type::memory_handle, 77};
const Variable a_stream{Type::stream, 900};

Step call(const std::string& role, const std::string& function, std::vector<Argument> arguments = {}) {
  return {role, Call{function, std::move(arguments)}};
}

Step allocate(const std::string& role, std::uint64_t id) {
  return call(role, "cudaMalloc", {Address{buffer(id), true}, Number{64}});
}

Step sync(const std::string& role, SyncKind kind, const std::string& name = "") { return {role, Sync{kind, name}}; }

Step contradiction(const std::string& role, Argument left, Argument right) {
  return {role, Check{"finding", Judgement::contradiction, "", "", Condition{std::move(left), std::move(right)}}};
}

std::string order_of(const Script& script) {
  std::string text;
  for (const Step& step : script.steps)
    text += (step.as<Call>() != nullptr ? step.as<Call>()->function : "check") + " ";
  return text;
}

const std::vector<Process> two{{"a"}, {"b"}};

TEST(Scripts, HoldOnlyWhatHadToComeBeforeTheFinding) {
  const Steps trace{call("b", "cuB1"),
                    sync("b", SyncKind::barrier),
                    call("a", "cuA1"),
                    sync("a", SyncKind::barrier),
                    call("a", "cuA2"),
                    call("b", "cuB2"),
                    contradiction("b", Number{}, Number{})};
  EXPECT_EQ(order_of(script_of(trace, 6, two)), "cuB1 cuA1 cuB2 check ");
}

TEST(Scripts, ACallThatReturnedAfterAReleaseStaysAfterIt) {
  const Steps trace{call("a", "cuA1"), call("a", "release"), call("b", "cudaDeviceSynchronize"),
                    contradiction("b", Number{}, Number{})};
  EXPECT_EQ(order_of(script_of(trace, 3, two)), "cuA1 release cudaDeviceSynchronize check ");
}

TEST(Scripts, AnAwaitedDeathIsAStep) {
  const Steps trace{call("a", "cuA1"), sync("a", SyncKind::may_end), sync("b", SyncKind::await_kill, "a"),
                    contradiction("b", Number{}, Number{})};
  EXPECT_EQ(order_of(script_of(trace, 3, two)), "cuA1 raise check ");
}

TEST(Scripts, AGapRulesOneOutOnlyIfItComesBeforeTheFinding) {
  const Steps trace{
      {"a", Gap{"it calls fork"}}, contradiction("b", Number{}, Number{}), contradiction("a", Number{}, Number{})};
  EXPECT_EQ(order_of(script_of(trace, 1, two)), "check ");
  EXPECT_THROW(script_of(trace, 2, two), Inexpressible);
}

TEST(Scripts, RolesThatWaitForEachOtherAreRefused) {
  const Steps trace{sync("a", SyncKind::receive, "x"), sync("a", SyncKind::send, "y"),
                    sync("b", SyncKind::receive, "y"), sync("b", SyncKind::send, "x"),
                    contradiction("b", Number{}, Number{})};
  EXPECT_THROW(script_of(trace, 4, two), Inexpressible);
}

TEST(Scripts, EqualHandlesAreToldApartByTheMessageThatCarriedThem) {
  const Step exporting = call("a", "cudaIpcGetMemHandle", {Address{digest, true}});
  const Steps steps = linked({exporting, sync("a", SyncKind::send, "first"), exporting,
                              contradiction("a", Value{digest}, Value{digest}), sync("b", SyncKind::receive, "first"),
                              call("b", "cudaIpcOpenMemHandle", {Value{digest}})});
  const Variable first = variables_written(steps[0]).at(0);
  const Variable second = variables_written(steps[2]).at(0);
  EXPECT_NE(first, second);
  EXPECT_EQ(variables_read(steps[3]), (std::vector{first, second}));
  EXPECT_EQ(variables_read(steps[5]), std::vector{first});
}

TEST(Scripts, DroppingKeepsTheWaitAndTheHoldOfWorkThatRemains) {
  const Script script{two,
                      {allocate("a", 1), call("a", "cudaStreamCreateWithFlags", {Address{a_stream, true}}),
                       call("a", "hold", {Value{buffer(1)}, Value{a_stream}}),
                       call("a", "cudaMemsetAsync", {Value{buffer(1)}, Number{}, Number{}, Value{a_stream}}),
                       call("a", "cudaStreamSynchronize", {Value{a_stream}}), call("a", "cudaDeviceSynchronize"),
                       contradiction("a", Number{}, Number{})}};
  EXPECT_EQ(order_of(without(script, {true, true, true, false, true, true, true})),
            "cudaMalloc cudaStreamCreateWithFlags hold cudaMemsetAsync cudaStreamSynchronize check ");
  EXPECT_EQ(order_of(without(script, std::vector<bool>(7, true))), "check ");
}

TEST(Scripts, DroppingKeepsTheFillOfMemoryThatAStreamWaitsOn) {
  const Script script{
      two,
      {allocate("a", 1), allocate("a", 2), call("a", "cudaMemset", {Value{buffer(1)}}),
       call("a", "cudaMemsetAsync", {Value{buffer(2)}}), call("a", "cudaDeviceSynchronize"),
       call("a", "cudaIpcGetMemHandle", {Address{digest, true}, Value{buffer(1)}}),
       call("b", "cudaIpcOpenMemHandle", {Address{buffer(3), true}, Value{digest}}),
       call("b", "cuStreamWaitValue32", {null_pointer(), Value{buffer(3)}}), contradiction("b", Number{}, Number{})}};
  std::vector<bool> marks(script.steps.size(), true);
  EXPECT_EQ(order_of(without(script, marks)), "check ");
  marks[7] = false;
  EXPECT_EQ(order_of(without(script, marks)),
            "cudaMalloc cudaMemset cudaDeviceSynchronize cudaIpcGetMemHandle cudaIpcOpenMemHandle "
            "cuStreamWaitValue32 check ");
}

TEST(Scripts, ACallThatHasLostItsCheckMustSucceedIfWhatItGaveIsUsed) {
  const auto examined = [](std::uint64_t id, std::int64_t code) {
    const Variable result{Type::runtime_result, 10 + id};
    return Step{"a", Call{"cudaMalloc", {Address{buffer(id), true}}, CallPurpose::examined, 0, result, Number{code}}};
  };
  const Script script = tidied(
      {two, {examined(1, 0), examined(2, 0), examined(3, 2), contradiction("a", Value{buffer(1)}, Value{buffer(3)})}});
  EXPECT_EQ(script.steps[0].as<Call>()->purpose, CallPurpose::required);
  EXPECT_EQ(script.steps[1].as<Call>()->purpose, CallPurpose::examined);
  EXPECT_EQ(script.steps[2].as<Call>()->purpose, CallPurpose::examined);
}

TEST(Scripts, ShrinkingLeavesExactlyTheNeededStepsAndWhatTheyRead) {
  std::mt19937 random{13};
  for (int trial = 0; trial < 20; ++trial) {
    Script script{two};
    std::set<std::string> needed;
    std::set<Variable> read;
    for (std::uint64_t id = 1; id <= 20; ++id) {
      const std::string function = "cuUse" + std::to_string(id);
      const Variable used = buffer(1 + random() % id);
      script.steps.insert(script.steps.end(), {allocate("a", id), call("a", function, {Value{used}})});
      if (random() % 6 != 0) continue;
      needed.insert(function);
      read.insert(used);
    }
    script.steps.push_back(contradiction("a", Number{}, Number{}));
    const auto still_shows = [&](const Script& candidate) {
      std::set<Variable> written;
      std::size_t found = 0;
      for (const Step& step : candidate.steps) {
        for (const Variable variable : variables_read(step)) EXPECT_TRUE(written.contains(variable));
        for (const Variable variable : variables_written(step)) written.insert(variable);
        found += step.as<Call>() != nullptr ? needed.count(step.as<Call>()->function) : 0;
      }
      return found == needed.size() ? std::optional{candidate} : std::nullopt;
    };
    EXPECT_EQ(reductions_of(script, still_shows, Deadline{1000}).back().steps.size(), needed.size() + read.size() + 1);
  }
}

TEST(Scripts, RepeatedStepsBecomeALoop) {
  Script script{two};
  for (std::uint64_t id = 1; id <= 50; ++id)
    script.steps.insert(script.steps.end(), {allocate("a", id), call("a", "cudaFree", {Value{buffer(id)}})});
  EXPECT_EQ(blocks_of(script, VariableNames{script.steps, {.reuses_names = true}}).at(0).lines,
            (std::vector<std::string>{"for (int i = 0; i < 50; ++i) {", "  cudaMalloc(&buffer, 64);",
                                      "  cudaFree(buffer);", "}"}));
}

TEST(Scripts, AnIntegerIsCastOnlyToBeComparedWithAPointer) {
  const Variable first{Type::long_integer, 2};
  const Variable second{Type::long_integer, 3};
  const VariableNames variable_names{
      {allocate("a", 1), call("a", "cuAsk", {Address{first, true}, Address{second, true}})}, {}};
  EXPECT_EQ(variable_names.condition({Value{first}, Value{second}}, false), "value_1 == value_2");
  EXPECT_EQ(variable_names.condition({Value{first}, Value{buffer(1)}}, false), "(void*)value_1 == buffer");
  EXPECT_EQ(variable_names.condition({Value{buffer(1)}, Value{first}}, false), "buffer == (void*)value_1");
}

TEST(Scripts, AResultCanBeComparedWithWhatAnotherCallAdvertised) {
  const Variable answer{Type::integer, 1};
  const Variable result{Type::runtime_result, 2};
  const VariableNames variable_names{{call("a", "cuAsk", {Address{answer, true}, Address{result, true}})}, {}};
  const Condition condition{.left = Value{result}, .right = Value{answer}, .relation = Relation::success_if};
  EXPECT_EQ(variable_names.condition(condition, false), "(result == 0) == (answer != 0)");
  EXPECT_EQ(variable_names.condition(condition, true), "(result == 0) != (answer != 0)");
}

TEST(Scripts, EveryKindOfStepSurvivesJson) {
  const Script script{
      {{"a", Isolation::pid, {1, 0}}},
      {{"a", Call{"cudaMemcpy",
                  {Number{-1}, Number{65, {"cudaOne"}, 64}, Value{buffer(1), 256, Type::device_address},
                   Address{digest, true}, Data{9, -256}, Blank{}},
                  CallPurpose::polled,
                  0.25,
                  buffer(2),
                  Number{600, {"cudaErrorNotReady"}}}},
       {"a", Definition{{Type::location, 3}, {{"location.id", Number{.value = 2, .enumeration = "cudaKind"}}}}},
       contradiction("a", Value{.variable = buffer(1), .member = "type"}, null_pointer()),
       sync("a", SyncKind::send, "x"),
       {"a \"b\"", Gap{"a\\b\n\"é\""}, {2, true, 9}}}};
  EXPECT_EQ(parse_json(to_line(script)).get<Script>(), script);
}

TEST(Scripts, ANameThatIsNotAnIdentifierIsRefused) {
  for (const Step& step :
       {call("a", "cudaFree(0); cuda"), call("a", "cudaFree", {Number{0, {"system(0)"}}}),
        call("a", "cudaFree", {Number{.enumeration = "int)x,("}}), call("a", "cudaFree", {Value{.member = "x;"}}),
        call("a", "hold"), call("a", "cuserid"), Step{"a", Definition{{}, {{"x = 0; y", Number{}}}}}}) {
    EXPECT_THROW(parse_json(to_line(step)).get<Step>(), Error) << to_line(step);
  }
}

TEST(Scripts, AProcessSeesItsGpusAmongThoseOfTheUser) {
  EXPECT_EQ(among_visible("1,0", nullptr), "1,0");
  EXPECT_EQ(among_visible("1,0", "GPU-a,3"), "3,GPU-a");
  EXPECT_EQ(among_visible("2", "2,3"), "-1");
}

TEST(TraceBuffer, ALineThatAKilledRankLeftUnfinishedCostsNoOther) {
  const auto lines = std::make_unique<TraceBuffer>();
  std::size_t position = 0;
  lines->append("one");
  lines->append(std::string_view{"to\0\0", 4});
  lines->append("three");
  EXPECT_EQ(lines->take(position), "one\n");
  EXPECT_EQ(lines->take(position), "");
  EXPECT_TRUE(lines->take_rest(position).ends_with("\nthree\n"));
  lines->append("four");
  EXPECT_EQ(lines->take_rest(position), "four\n");
}

TEST(Confirming, TakesTheLastThatShowsEveryTimeOrElseTheOneThatShowsMost) {
  // Each program is the number of replays in which it shows.
  const auto best_of = [](const std::vector<int>& programs, int to_beat) {
    std::map<int, int> replays;
    Confirmed<int> best{to_beat};
    const bool is_certain = best.seek_in(programs, [&](int program) { return replays[program]++ < program; });
    EXPECT_EQ(is_certain, best.program >= confirmations);
    return best.program;
  };
  EXPECT_EQ(best_of({4, 3, 2}, 2), 3);
  EXPECT_EQ(best_of({1, 2}, 2), std::nullopt);
  EXPECT_EQ(best_of({1, 2, 0}, -1), 2);
  EXPECT_EQ(best_of({0}, -1), 0);
}

}  // namespace
}  // namespace cts::script
