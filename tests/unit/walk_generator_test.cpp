// Properties of generated walks, and of their shrinking.
#include "features/explore/coverage.hpp"
#include "features/explore/minimiser.hpp"
#include "rank/calls/functions.hpp"
#include "unit/walks.hpp"

namespace cts::explore {
namespace {

TEST(WalkGenerator, ASeedGivesOneProgram) {
  const Platform platform = platform_with_everything(3);
  EXPECT_EQ(walk_of(5, platform, 2000), walk_of(5, platform, 2000));
  EXPECT_NE(walk_of(5, platform, 2000), walk_of(6, platform, 2000));
}

// For check-arm. Take the number again, on x86-64, whenever the generator is meant to change.
TEST(WalkGenerator, ASeedGivesTheSameProgramOnEveryProcessor) {
  std::uint64_t hash = 0;
  for (const Operation& op : walk_of(5, platform_with_everything(3), 12000))
    hash = hash * 31 + static_cast<std::uint64_t>(op.process + op.stream + op.offset + op.size);
  EXPECT_EQ(hash, 2328084604520248865U);
}

TEST(WalkGenerator, WalksAreLegalAndBoundedReachEverythingAndLeaveNoByteUnread) {
  const Platform platform = platform_with_everything(3);
  Coverage coverage;
  std::set<Kind> kinds;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const State end = visit_operations(walk_of(seed, platform, 12000), [&](const Operation& op, const State& state) {
      ASSERT_TRUE(is_allowed(op, state)) << name_of(op.kind) << " of seed " << seed;
      ASSERT_LE(state.processes.size(), 4U);
      ASSERT_LE(state.memories.size(), 1100U);
      ASSERT_LE(op.kind == Kind::reserve ? 0 : op.size, (Bytes{1} << 30U) + 3 * block_size);
      for (const rules::Run& run : op.kind == Kind::free && !state.is_import({op.process, op.object})
                                       ? state.memories.at(op.object).contents.runs()
                                       : std::vector<rules::Run>{})
        ASSERT_TRUE(run.is_checked) << "seed " << seed;
      coverage.note(op, state);
      kinds.insert(op.kind);
    });
    EXPECT_GE(end.processes.size(), 2U);
    EXPECT_TRUE(end.pending.empty());
  }
  for (const Kind kind : kinds_in_walks()) EXPECT_TRUE(kinds.contains(kind)) << name_of(kind);
  for (const Situation one : all_of<Situation>()) EXPECT_TRUE(coverage.situations.contains(one)) << name_of(one);
}

TEST(WalkGenerator, UsesOnlyWhatThePlatformOffers) {
  Platform platform = sample_platform(2);
  platform.has = {Need::events};
  platform.peers[0][1] = false;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    std::set<int> gpus;
    for (const Operation& op : walk_of(seed, platform, 4000)) {
      for (const Kind kind : {Kind::export_memory, Kind::create_pool, Kind::create_physical, Kind::hold_by_kernel})
        ASSERT_NE(op.kind, kind);
      if (op.kind == Kind::start) gpus.insert(op.value);
    }
    EXPECT_EQ(gpus.size(), 1U);
  }
}

void expect_real_constant(const script::Argument& argument, const calls::Parameter& parameter,
                          std::set<std::string>& seen) {
  const auto* number = std::get_if<script::Number>(&argument);
  if (number == nullptr || parameter.names == calls::Names::none || number->names.empty()) return;
  ASSERT_EQ(number->names, calls::constants_of(parameter.names)->number(number->value).names);
  seen.insert(number->names.front());
}

TEST(WalkCalls, HaveTheArgumentsAndConstantsOfCudasHeaders) {
  std::set<std::string> seen;
  visit_operations(walk_of(2, platform_with_everything(3), 6000), [&](const Operation& op, const State& state) {
    for (const PlannedStep& planned : steps_of(op, state)) {
      if (const auto* definition = planned.step.as<script::Definition>()) {
        for (const auto& member : definition->members) {
          const auto& fields = calls::fields_of(definition->variable.type);
          const auto field = std::ranges::find_if(fields, [&](const auto& one) { return one.path == member.path; });
          ASSERT_NE(field, fields.end()) << member.path;
          expect_real_constant(member.value, field->parameter, seen);
        }
      } else if (const calls::Function* function = calls::find_function(planned.step.as<script::Call>()->function)) {
        const auto& arguments = planned.step.as<script::Call>()->arguments;
        ASSERT_EQ(arguments.size(), function->parameters.size()) << function->name;
        for (std::size_t index = 0; index < arguments.size(); ++index)
          expect_real_constant(arguments[index], function->parameters[index], seen);
      }
    }
  });
  EXPECT_GE(seen.size(), 15U);
}

// As on a machine where a read through a mapping goes wrong once a third open has been counted on it.
std::optional<Finding> on_faulty_machine(const Operations& operations) {
  std::optional<Finding> finding;
  std::set<Key> broken;
  visit_operations(operations, [&](const Operation& op, const State& state) {
    EXPECT_TRUE(is_allowed(op, state)) << name_of(op.kind);
    const Key view{op.process, op.object};
    if (op.kind == Kind::open && state.views.contains(view) && state.views.at(view).references == 2)
      broken.insert(view);
    if (!finding && op.kind == Kind::read && broken.contains(view))
      finding = Finding{{operations.data(), &op + 1}, {Failure::wrong_answer, steps_of(op, state).front()}};
  });
  return finding;
}

TEST(WalkShrinking, TriesOnlyLegalProgramsAndEndsAtTheLeast) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Finding whole = on_faulty_machine(walk_of(seed, platform_with_everything(2), 3000)).value();
    const auto trial = [](const Finding& candidate) { return on_faulty_machine(candidate.operations); };
    const Finding least = reductions_of(whole, trial, Deadline{1000}).back();
    // Two starts, the allocation, its export, three opens, a write and the read; a write by the owner needs a wait too.
    EXPECT_LE(least.operations.size(), 10U) << "seed " << seed;
    EXPECT_TRUE(script_of(least).has_finding());
  }
}

}  // namespace
}  // namespace cts::explore
