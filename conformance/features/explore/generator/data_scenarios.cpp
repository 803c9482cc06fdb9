// Writing, copying and reading back.
#include "features/explore/generator/scenarios.hpp"

namespace cts::explore {
namespace {

constexpr std::size_t most_runs = 6;  // that one copy or one read takes
constexpr Bytes margin = 64;          // that is read on both sides of a write, where it may have spilled

Extent with_few_runs(const Memory& memory, Extent extent) {
  const auto runs = memory.contents.runs_in(extent);
  return runs.size() <= most_runs ? extent : Extent{extent.begin, runs[most_runs].extent.begin};
}

Operation read_operation(Key view, Extent extent) {
  return {Kind::read, view.process, view.object, legacy_stream, extent.begin, extent.size()};
}

// Gives no object if the memory has no view.
Key readable_view(ScenarioBuilder& builder, Id memory) {
  const Key view = builder.rng.one_of(builder.state().views_of(memory));
  if (view.object != 0 && builder.state().views.at(view).access == Access::none) {
    const Id pool = builder.state().memory_of(view).pool;
    builder.add({.kind = pool != 0 ? Kind::grant_pool : Kind::grant,
                 .process = view.process,
                 .object = pool != 0 ? pool : view.object,
                 .value = static_cast<int>(Access::write)});
  }
  return view;
}

std::vector<Run> unchecked_runs(const Memory& memory) {
  auto runs = memory.contents.runs();
  std::erase_if(runs, [](const Run& run) { return run.is_checked; });
  return runs;
}

// The other end of a copy.
Key any_view(ScenarioBuilder& builder, Id process) {
  return {process, builder.rng.one_of(objects_of(builder.state().views, process))};
}

void copy(ScenarioBuilder& builder, Key destination, Key source, Id stream, Extent extent) {
  const Bytes room = builder.state().memory_of(destination).size;
  const Bytes size = std::min(room, with_few_runs(builder.state().memory_of(source), extent).size());
  const Bytes offset = builder.extent_of_length(room, size).begin;
  const Kind kind = builder.rng.weighted(builder.mix.copies);
  const Operation op{kind, source.process, destination.object, stream, offset, size, 0, source.object, extent.begin};
  const Form form = kind == Kind::copy ? builder.rng.weighted(builder.mix.copy_forms) : Form::plain;
  if (builder.try_add(in_form(builder, op, form, builder.rng.between(1, 4))) == 0 && form != Form::plain)
    builder.try_add(op);
}

// Bytes that may hold anything would prove nothing.
void copy_known_bytes(ScenarioBuilder& builder, Key destination, Key source) {
  const Id stream = builder.some_stream(source.process);
  const Memory& memory = builder.state().memory_of(source);
  const auto known = memory.contents.runs_in(builder.some_extent(memory.size));
  if (!known.empty()) copy(builder, destination, source, stream, {known.front().extent.begin, known.back().extent.end});
}

}  // namespace

Operation in_form(ScenarioBuilder& builder, Operation copy, Form form, int rows) {
  if (copy.size < rows) return copy;
  copy.form = form;
  if (form <= Form::peer) return copy;
  copy.rows = rows;
  const Bytes widest = copy.size / rows;
  copy.size = builder.rng.between<Bytes>((widest + 1) / 2, widest);
  copy.pitch = builder.rng.between(copy.size, widest);
  copy.other_pitch = builder.rng.between(copy.size, widest);
  copy.value = builder.rng.one_of(std::array{1, 2, rows});
  if (form == Form::rows || form == Form::volume) copy.stream = legacy_stream;
  if (form == Form::batch && copy.stream == legacy_stream) copy.stream = per_thread_stream;
  return copy;
}

void write(ScenarioBuilder& builder, Key view, Id stream, Extent extent) {
  if (!builder.state().views.contains(view)) return;
  const Kind kind = builder.rng.weighted(builder.mix.writes);
  const auto before = builder.state().memory_of(view).contents.runs_in(extent);
  // No byte is 0, which a comparison's buffer starts with, or 255, which a dead link reads as.
  Operation op{kind,
               view.process,
               view.object,
               stream,
               extent.begin,
               extent.size(),
               builder.rng.between(1, counting_period - 2)};
  if (!before.empty() && before[0].value == op.value) ++op.value;
  builder.try_add(op);
}

void write_somewhere(ScenarioBuilder& builder) {
  const Id process = builder.some_process();
  const Key view{process, builder.some_view(process)};
  if (view.object == 0) return;
  const Id stream = builder.some_stream(process);
  write(builder, view, stream, builder.some_extent(builder.state().memory_of(view).size));
}

void copy_somewhere(ScenarioBuilder& builder) {
  const Id process = builder.some_process();
  const Key source{process, builder.some_view(process)};
  if (source.object != 0) copy_known_bytes(builder, any_view(builder, process), source);
}

void use(ScenarioBuilder& builder, Key view) {
  if (!builder.state().views.contains(view)) return;
  if (builder.rng.chance(60)) copy_known_bytes(builder, view, any_view(builder, view.process));
  if (builder.rng.chance(50)) return;
  const Id stream = builder.some_stream(view.process);
  write(builder, view, stream, builder.some_extent(builder.state().memory_of(view).size));
}

void check_somewhere(ScenarioBuilder& builder) {
  const Id memory = builder.some_memory();
  if (memory == 0 || !builder.state().latches.empty()) return;
  const Memory& written = builder.state().memories.at(memory);
  const Extent extent = builder.rng.one_of(unchecked_runs(written)).extent;
  if (extent.size() == 0) return;
  const Extent widened{std::max<Bytes>(extent.begin - margin, 0), std::min(extent.end + margin, written.size)};
  const Extent checked = with_few_runs(written, widened);
  builder.try_add(read_operation(readable_view(builder, memory), checked));
}

void check_all(ScenarioBuilder& builder, Id memory) {
  const auto runs = unchecked_runs(builder.state().memories.at(memory));
  const Key view = runs.empty() ? Key{} : readable_view(builder, memory);
  for (const Run& run : runs) builder.add(read_operation(view, run.extent));
}

void reread(ScenarioBuilder& builder) {
  const Id process = builder.some_process();
  const Key view{process, builder.some_view(process)};
  if (view.object == 0) return;
  const Memory& memory = builder.state().memory_of(view);
  builder.try_add(read_operation(view, with_few_runs(memory, builder.some_extent(memory.size))));
}

void hand_over(ScenarioBuilder& builder) {
  const State& state = builder.state();
  const Id memory = builder.some_memory();
  const Key from = builder.rng.one_of(state.views_of(memory));
  if (from.object == 0 || !state.latches.empty()) return;
  Key to{builder.rng.chance(90) ? builder.other_process(from.process) : from.process};
  for (const Key view : state.views_of(memory)) to = view.process == to.process ? view : to;
  if (to.object == 0) to.object = share(builder, memory, to.process);
  const Id event = builder.shared_event(from.process, to.process);
  if (to.object == 0 || event == 0) return;
  const Id writing = builder.some_stream(from.process);
  const Id using_it = builder.some_stream(to.process);
  const Extent extent = builder.some_extent(state.memories.at(memory).size);
  if (builder.rng.chance(60)) hold(builder, from.process, writing);
  write(builder, from, writing, extent);
  builder.add({Kind::record, from.process, event, writing});
  if (builder.rng.chance(40)) query_event(builder, to.process, event);
  builder.add({Kind::make_stream_wait, to.process, event, using_it});
  builder.rng.chance(70) ? copy(builder, any_view(builder, to.process), to, using_it, extent)
                         : write(builder, to, using_it, extent);
  if (builder.rng.chance(60)) builder.add({Kind::query_stream, to.process, 0, using_it});
  if (builder.rng.chance(20) && state.events.at(event).owner != to.process)
    builder.add({Kind::destroy_event, to.process, event});
}

}  // namespace cts::explore
