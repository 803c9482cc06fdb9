// Going far in one dimension, while the others stay small. Each scenario releases what it makes.
#include "features/explore/generator/scenarios.hpp"

namespace cts::explore {
namespace {

constexpr Bytes largest_allocation = Bytes{1} << 30U;
constexpr Bytes largest_transfer = Bytes{1} << 26U;  // The host compares its bytes.
constexpr Bytes most_objects = 1024;

// A power of two from `least` to `most`, or a neighbour of it. Each is rarer than the one before, since it costs more.
Bytes some_limit(Rng& rng, Bytes least, Bytes most) {
  Bytes power = least;
  while (2 * power <= most && rng.chance(70)) power *= 2;
  return power + rng.one_of(std::array<Bytes, 4>{-1, 0, 1, 1});
}

// A sixteenth of the smallest GPU, so that a walk leaves it to others.
Bytes room_on(const Platform& platform) {
  Bytes room = largest_allocation;
  for (const Gpu& gpu : platform.gpus) room = std::min(room, static_cast<Bytes>(gpu.memory_bytes / 16));
  return std::max(room, 4 * block_size);
}

Key any_view_of(ScenarioBuilder& builder, Id memory) { return builder.rng.one_of(builder.state().views_of(memory)); }

void far_in_size(ScenarioBuilder& builder, Id process, MemoryKind kind) {
  const Bytes size = some_limit(builder.rng, 4 * block_size, room_on(builder.platform)) + 4096;
  const Id memory = allocate_one(builder, process, kind, size, true);
  const Id spare = allocate_one(builder, process, MemoryKind::legacy, std::min(size, largest_transfer + 4096), true);
  const Bytes length = some_limit(builder.rng, 2 * block_size, std::min(size - 1, largest_transfer));
  const Key writer = any_view_of(builder, memory);
  write(builder, writer, legacy_stream, {size - length, size});
  const Operation copy{Kind::copy, writer.process, spare, legacy_stream, 0, length, 0, writer.object, size - length};
  builder.add(in_form(builder, copy, builder.rng.weighted(builder.mix.copy_forms), 2));
  free_memory(builder, spare);
  for (Bytes offset = size - 4096; offset > block_size; offset /= 2) {
    const Key view = any_view_of(builder, memory);
    const Bytes begin = offset - builder.rng.between<Bytes>(0, 300);
    const Bytes end = begin + builder.rng.between<Bytes>(1, 600);
    write(builder, view, builder.some_stream(view.process), {begin, end});
  }
  free_memory(builder, memory);
}

void many_allocations(ScenarioBuilder& builder, Id process, MemoryKind kind) {
  const Bytes each = kind == MemoryKind::vmm ? block_size : 64 * 1024;
  const Bytes most =
      std::min(kind == MemoryKind::vmm ? most_objects / 8 : most_objects, room_on(builder.platform) / each);
  std::vector<Id> made;
  for (Bytes left = some_limit(builder.rng, std::min<Bytes>(16, most), most); left > 0; --left) {
    made.push_back(allocate_one(builder, process, kind, builder.rng.between<Bytes>(1, 4096), true));
    if (left % 16 == 0) builder.add({Kind::wait_for_gpu, process});
  }
  for (const Id memory : made) free_memory(builder, memory);
}

void many_rows(ScenarioBuilder& builder, Id process, MemoryKind kind) {
  const auto rows = static_cast<int>(some_limit(builder.rng, 16, most_objects));
  const Bytes size = rows * builder.rng.between<Bytes>(2, 600);
  const std::array ends{allocate_one(builder, process, kind, size, true),
                        allocate_one(builder, process, kind, size, true)};
  const Key to = any_view_of(builder, ends[0]);
  for (const Key from : builder.state().views_of(ends[1])) {
    Form form = builder.rng.one_of(std::array{Form::rows, Form::volume, Form::peer_volume, Form::batch});
    if (form == Form::batch && !builder.platform.offers(Need::batch_copies)) form = Form::rows;
    if (from.process == to.process)
      builder.add(
          in_form(builder, {Kind::copy, to.process, to.object, legacy_stream, 0, size, 0, from.object}, form, rows));
  }
  for (const Id memory : ends) free_memory(builder, memory);
}

void many_opens(ScenarioBuilder& builder, Id process) {
  const Id memory = allocate_one(builder, process, MemoryKind::legacy, builder.some_size(), true);
  const Id importer = builder.other_process(process);
  const Bytes count = some_limit(builder.rng, 16, most_objects);
  for (Bytes left = count; left > 0; --left) builder.add({Kind::open, importer, memory});
  for (Bytes left = count; left > 1; --left) builder.add({Kind::close, importer, memory});
  use(builder, {importer, memory});
  free_memory(builder, memory);
}

// Alive together, or one after another.
void many_events(ScenarioBuilder& builder, Id process) {
  const Id importer = builder.other_process(process);
  const bool are_kept = builder.rng.chance(50);
  std::vector<Id> kept;
  for (Bytes left = some_limit(builder.rng, 16, most_objects); left > 0; --left) {
    const Id event = builder.add({Kind::create_event, process});
    if (!are_kept) {
      builder.add({Kind::destroy_event, process, event});
      continue;
    }
    kept.push_back(event);
    builder.add({Kind::export_event, process, event});
    builder.add({Kind::open_event, importer, event});
  }
  if (are_kept) hand_over(builder);
  for (const Id event : kept) destroy_event(builder, event);
}

// With each of the last ones held, so that a record that is lost shows.
void many_records(ScenarioBuilder& builder, Id process) {
  const Id waiter = builder.other_process(process);
  const Id event = builder.shared_event(process, waiter);
  for (Bytes left = some_limit(builder.rng, 16, most_objects); event != 0 && left > 0; --left) {
    if (left <= 3) builder.add({Kind::hold_on_host, process});
    builder.add({Kind::record, process, event});
    builder.add({Kind::make_stream_wait, waiter, event});
    if (left <= 3) builder.add({Kind::query_stream, waiter});
    if (left <= 3 || left % 16 == 0) builder.add({Kind::wait_for_stream, waiter});
  }
}

}  // namespace

void open_often(ScenarioBuilder& builder, int times) {
  const Id process = builder.some_process();
  const Id memory = allocate_one(builder, process, MemoryKind::legacy, builder.some_size(), false);
  const Id importer = builder.other_process(process);
  if (builder.platform.offers(Need::legacy_memory)) builder.add({Kind::export_memory, process, memory});
  for (; times > 0 && builder.add({Kind::open, importer, memory}) != 0; --times)
    builder.add({Kind::close, importer, memory});
  free_memory(builder, memory);
}

void go_far(ScenarioBuilder& builder) {
  for (const Id latch : Works{builder.state().latches})
    builder.add({Kind::release, builder.state().pending.at(latch).stream.process});
  const Id process = builder.some_process();
  const MemoryKind kind = builder.rng.weighted(builder.mix.memory_kinds);
  const auto earlier = builder.state().reservations;
  const bool has_events = builder.platform.offers(Need::events);
  builder.is_far = true;
  switch (builder.rng.between(0, 7)) {
    case 0:
    case 1: far_in_size(builder, process, kind); break;
    case 2: many_allocations(builder, process, kind); break;
    case 3: many_rows(builder, process, kind); break;
    case 4: many_opens(builder, process); break;
    case 5: open_often(builder, static_cast<int>(some_limit(builder.rng, 16, most_objects))); break;
    default:
      if (has_events) builder.rng.chance(50) ? many_events(builder, process) : many_records(builder, process);
  }
  builder.is_far = false;
  for (const auto& [key, reservation] : decltype(earlier){builder.state().reservations}) {
    if (!earlier.contains(key)) builder.add({Kind::free_addresses, key.process, key.object});
  }
}

}  // namespace cts::explore
