#include "features/explore/generator/generator.hpp"

#include "features/explore/generator/scenarios.hpp"

namespace cts::explore {
namespace {

// A stream's queue is finite, and a call that finds it full waits.
constexpr std::size_t most_pending = 48;

}  // namespace

Generator::Generator(std::uint64_t seed, const Platform& platform)
    : builder_(seed, platform),
      seed_of_next_walk_(builder_.rng.any()),
      length_(builder_.rng.between<std::uint64_t>(8000, 32000)),
      gpu_rng_(builder_.rng.any()) {
  for (int left = builder_.rng.between(2, 4); left > 0; --left) start_process();
  builder_.mix = mix_for(platform, builder_.rng);
}

Operations Generator::next() {
  Operations operations;
  while (operations.empty()) {
    if (builder_.mix.scenarios_left-- == 0) change_mix();
    follow_any();
    operations = builder_.take_operations();
  }
  return operations;
}

Operations Generator::finish() {
  constexpr int scenarios_of_a_cycle = 120;
  constexpr int opens_of_a_cycle = 129;  // for a leak that only some of them have
  release_all(builder_);
  builder_.add({Kind::begin_cycle});
  builder_.mix = mix_for(builder_.platform, builder_.rng);
  builder_.has_seen_overtaking = true;  // Each repetition would wait for it.
  for (const auto& [kind, weight] : all_memory_kinds(builder_.platform)) {
    if (weight == 0) continue;
    const Bytes size = builder_.some_size();
    allocate_one(builder_, builder_.some_process(), kind, size, true);
  }
  for (int left = scenarios_of_a_cycle; left > 0; --left) follow_any();
  builder_.mix.by_driver_percent = 0;
  open_often(builder_, opens_of_a_cycle);
  release_all(builder_);
  builder_.add({Kind::end_cycle});
  return builder_.take_operations();
}

void Generator::follow_any() {
  const State& state = builder_.state();
  follow(builder_.rng.weighted(builder_.mix.scenarios));
  scenarios_while_held_ = state.latches.empty() ? 0 : scenarios_while_held_ + 1;
  if (builder_.rng.between(1, 30) < scenarios_while_held_)
    builder_.add({Kind::release, state.pending.at(builder_.rng.one_of(state.latches)).stream.process});
  if (state.pending.size() > most_pending) wait_for_all();
}

// All the GPUs of a walk can share with one another.
void Generator::start_process() {
  const Platform& platform = builder_.platform;
  std::vector<int> choices;
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) {
    const auto shares = [&](int other) {
      return other == gpu || (platform.are_mutual_peers({gpu, other}) && platform.allows_ipc({gpu, other}));
    };
    if (std::ranges::all_of(gpus_, shares)) choices.push_back(gpu);
  }
  std::vector<int> unused = choices;
  std::erase_if(unused, [&](int gpu) { return gpus_.contains(gpu); });
  const int gpu = gpu_rng_.one_of(!unused.empty() && gpu_rng_.chance(75) ? unused : choices);
  gpus_.insert(gpu);
  builder_.add({.kind = Kind::start, .process = ++processes_started_, .value = gpu});
}

void Generator::change_mix() {
  builder_.mix = mix_for(builder_.platform, builder_.rng);
  if (builder_.rng.chance(20)) go_far(builder_);
  for (int left = builder_.rng.between(0, 2); left > 0; --left) overlap(builder_);
  if (!builder_.rng.chance(4)) return;
  end_process(builder_, builder_.some_process());
  start_process();
}

void Generator::follow(Scenario scenario) {
  ScenarioBuilder& builder = builder_;
  const Id process = builder.some_process();
  switch (scenario) {
    case Scenario::allocate: return allocate(builder);
    case Scenario::share: return use(builder, {process, share(builder, builder.some_memory(), process)});
    case Scenario::unshare: return unshare(builder, {process, builder.some_view(process)});
    case Scenario::free_memory:
      return free_memory(builder, builder.state().latches.empty() ? builder.some_memory() : 0);
    case Scenario::export_again: return export_again(builder);
    case Scenario::change_pool: return change_pool(builder);
    case Scenario::change_mapping: return change_mapping(builder);
    case Scenario::use_other_gpu: return use_other_gpu(builder);
    case Scenario::write: return write_somewhere(builder);
    case Scenario::copy: return copy_somewhere(builder);
    case Scenario::check: return check_somewhere(builder);
    case Scenario::reread: return reread(builder);
    case Scenario::hand_over: return hand_over(builder);
    case Scenario::hold: return hold(builder, process, builder.some_stream(process));
    case Scenario::change_streams: return change_streams(builder);
    case Scenario::change_events: return change_events(builder);
    case Scenario::record: return record(builder);
    case Scenario::wait: return wait(builder);
    case Scenario::query: return query(builder);
    case Scenario::synchronize: return synchronize(builder);
  }
}

void Generator::wait_for_all() {
  for (const Id process : keys_of(builder_.state().processes)) {
    if (!builder_.state().processes.at(process).queued_here().empty()) builder_.add({Kind::wait_for_gpu, process});
  }
}

}  // namespace cts::explore
