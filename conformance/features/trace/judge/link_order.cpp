// Streams, events and waits.
#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

using rules::StreamKind;

constexpr Word no_timing = 2;
constexpr Word interprocess = 4;
constexpr Word synchronous_memory_operations = 0x80;
constexpr Word longest_batch = 255;

}  // namespace

// The call's. One that came from a call that is not traced is taken to be blocking, which gives the most order.
Stream& Linker::stream() {
  const auto made = [&](Stream& stream) -> Stream& {
    if (stream.id != 0) return stream;
    select_gpu(ordinal_of(stream.context));
    stream.id = checker_.apply({.kind = Op::create_stream, .value = static_cast<int>(stream.kind)});
    return stream;
  };
  const auto legacy_of = [&](Word context) -> Stream& {
    return made(self_->streams.try_emplace({context, 1}, Stream{0, StreamKind::legacy, context}).first->second);
  };
  if (fields().stream < capture::per_thread_stream) return legacy_of(context());
  const bool is_threads = fields().stream == capture::per_thread_stream;
  const std::pair name{is_threads ? context() : fields().stream, is_threads ? Word{record_->head.thread} + 2 : 0};
  Stream& found = self_->streams.try_emplace(name, Stream{.context = context()}).first->second;
  if (found.id == 0) legacy_of(found.context);
  return made(found);
}

void Linker::use_stream() {
  if (kind() == Kind::value_batch && has_failed() && fields().count > longest_batch)
    return checker_.report(CallRule::stream_batch_too_long);
  if (kind() == Kind::destroy_stream && fields().stream <= capture::per_thread_stream)
    return checker_.report(Rule::stream_destroy_default);
  if (kind() >= Kind::write_value && kind() <= Kind::value_batch) return use_values(stream());
  if (has_failed() && kind() != Kind::end_capture) return;
  switch (kind()) {
    case Kind::create_stream:
      self_->streams[{fields().object, 0}] = {0, StreamKind{static_cast<int>(fields().flags & 1U)}, context()};
      return;
    case Kind::destroy_stream:
      destroy_stream(stream());
      self_->streams.erase({fields().stream, 0});
      return;
    case Kind::begin_capture: stream().captured_by = stream().id; return;
    case Kind::end_capture:
      for (const Word origin = stream().id; auto& [name, other] : self_->streams) {
        if (other.captured_by == origin) other.captured_by = 0;
      }
      return;
    case Kind::wait_for_stream:
    case Kind::query_stream: return wait_for_stream(stream());
    case Kind::wait_for_gpu: return wait_for_context(context());
    case Kind::host_function: return stream().captured_by == 0 ? hand_to_host(stream()) : void();
    case Kind::graph_launch:
    case Kind::unknown_order: return queue_unknown_work();
    case Kind::make_synchronous: self_->copies_synchronously = true; return;
    case Kind::make_context_synchronous:
      self_->copies_synchronously |= (fields().flags & synchronous_memory_operations) != 0;
      return;
    default: return;
  }
}

// Its work goes on, and so may what holds that up.
void Linker::destroy_stream(const Stream& stream) {
  checker_.pass_hold(stream.id, -1 - static_cast<Id>(ordinal_of(stream.context)));
  checker_.apply({.kind = Op::destroy_stream, .stream = stream.id});
  state().dropped.erase(key(stream.id));
}

// It may wait for any event, and record any.
void Linker::queue_unknown_work() {
  if (stream().captured_by != 0) return;
  judgement_.graphs += kind() == Kind::graph_launch ? 1 : 0;
  const auto pending = rules::keys_of(state().pending);
  checker_.take_as_finished({pending.begin(), pending.end()});
  checker_.note_signal();
  checker_.note_hold(stream().id, Hold::host);
  unseen_writes_until_ = checker_.call().time;
}

void Linker::wait_for_stream(const Stream& waited) {
  if (!state().pending.empty()) checker_.apply({.kind = Op::wait_for_stream, .stream = waited.id});
  checker_.note_wait_for(waited.id);
  checker_.settle_races();
}

void Linker::wait_for_context(Word context) {
  const Word ordinal = ordinal_of(context);
  select_gpu(ordinal);
  if (!state().pending.empty()) checker_.apply({.kind = Op::wait_for_gpu});
  checker_.note_wait_for(-1 - static_cast<Id>(ordinal));
  for (const auto& [name, stream] : self_->streams) {
    if (stream.context == context) checker_.note_wait_for(stream.id);
  }
  checker_.settle_races();
}

// Any work on the legacy stream orders the blocking streams with each other.
void Linker::pass_through(Stream& on) {
  if (state().pending.empty() || on.kind == StreamKind::non_blocking || on.ordered_at == checker_.latest()) return;
  on.ordered_at = checker_.apply({.kind = Op::queue_other, .stream = on.id});
}

// For work that can tell the host that the stream has got so far, and can wait for the host.
void Linker::hand_to_host(Stream& on) {
  if (!state().pending.empty()) checker_.take_as_finished(Works{state().streams.at(key(on.id))});
  checker_.note_hold(on.id, Hold::host);
  checker_.note_signal();
}

void Linker::use_values(Stream& on) {
  bool is_on_host = false;
  for (const Word address : kind() == Kind::value_batch ? record_->list : std::span{&fields().object, 1}) {
    const Range* range = self_->place_of(address).range;
    is_on_host |= range == nullptr || range->is_on_host();
    if (range != nullptr && range->origin == Origin::managed) checker_.report(CallRule::stream_value_in_managed_memory);
  }
  if (has_failed() || on.captured_by != 0) return;
  pass_through(on);
  if (is_on_host) return hand_to_host(on);
  if (kind() != Kind::write_value) checker_.note_hold(on.id, Hold::flag_on_gpu);
  if (kind() != Kind::wait_value) checker_.note_signal();
}

void Linker::create_event() {
  checker_.subject = {"an event"};
  Event event{0, context(), (fields().flags & interprocess) != 0, kind() == Kind::open_event};
  if (event.is_import) {
    event.is_shareable = true;
    if (const Export* exported = find_export(Kind::export_event)) {
      checker_.submit({.kind = Op::open_event, .object = event.id = exported->object});
      if (has_failed() && !checker_.is_explained() && !explain_by_environment(*exported))
        explain_by_exporters_end(*exported);
    }
  } else if (has_failed()) {
    if (event.is_shareable && (fields().flags & no_timing) == 0) checker_.report(CallRule::event_wrong_flags);
  } else {
    select_gpu(ordinal_of(context()));
    event.id = checker_.apply({.kind = Op::create_event});
  }
  if (!has_failed()) self_->events[fields().object] = event;
}

void Linker::use_event() {
  Event* event = find_in(self_->events, fields().object);
  if (event == nullptr || event->id == 0) {
    if (kind() == Kind::export_event) add_export(0);
    if (kind() == Kind::stream_wait && !has_failed()) queue_unknown_work();
    if (event == nullptr && kind() != Kind::destroy_event)
      explain_unknown("event", [&](const Process& other) { return id_in(other.events, fields().object); });
    return;
  }
  checker_.subject = {"an event"};
  if (kind() == Kind::export_event) {
    if (has_failed() && !event->is_shareable) return checker_.report(CallRule::event_wrong_flags, {event->id});
    checker_.submit({.kind = Op::export_event, .object = event->id});
    return add_export(event->id);
  }
  if (kind() == Kind::destroy_event) {
    checker_.submit({.kind = Op::destroy_event, .object = event->id});
    if (has_failed() || event->is_shareable) return;
    state().dropped.erase(key(event->id));
    state().destroyed.erase(event->id);
    self_->events.erase(fields().object);
    return;
  }
  if (kind() == Kind::record) return record(*event, stream());
  if (const Event* start = find_in(self_->events, fields().other); start != nullptr && start->id != 0)
    wait_for(*start, nullptr);
  if (kind() != Kind::stream_wait) return wait_for(*event, nullptr);
  // A stream joins a capture by waiting for an event of it.
  if (event->captured_by != 0 && is_capturing(event->captured_by)) stream().captured_by = event->captured_by;
  if (stream().captured_by == 0) wait_for(*event, &stream());
}

bool Linker::is_capturing(Word origin) const {
  return std::ranges::any_of(self_->streams, [&](const auto& entry) { return entry.second.captured_by == origin; });
}

void Linker::record(Event& event, const Stream& on) {
  event.captured_by = on.captured_by;
  if (on.captured_by != 0) return;
  if (has_failed() && checker_.call().result && event.context != on.context)
    return checker_.report(CallRule::event_record_in_other_context, {event.id});
  select_gpu(ordinal_of(on.context));
  // One that is not shared breaks no rule about sharing.
  const Operation op{.kind = Op::record, .object = event.id, .stream = on.id};
  if (event.is_shareable) checker_.submit(op);
  if (has_failed()) return;
  if (!event.is_shareable && !state().pending.empty()) checker_.apply(op);
  const bool is_first = !recordings_.contains(event.id);
  recordings_[event.id] = {checker_.call(), checker_.hold(), on.id};
  if (!is_first || !event.is_shareable) return;
  for (auto& [waiter, wait] : early_waits_) {
    if (waiter.object != event.id || waiter.process == checker_.process()) continue;
    wait.was_recorded = true;
    wait.breach.others.push_back(checker_.call());
  }
}

// By the host, if there is no stream.
void Linker::wait_for(const Event& event, const Stream* on) {
  Operation op{.kind = on != nullptr ? Op::make_stream_wait : Op::wait_for_event, .object = event.id};
  if (on != nullptr) op.stream = on->id;
  if (event.is_shareable) checker_.submit(op);
  if (has_failed()) return;
  if (!event.is_shareable && !state().pending.empty()) checker_.apply(op);
  const Recording* recording = find_in(recordings_, event.id);
  if (on == nullptr && recording != nullptr) checker_.note_wait_for(recording->stream, recording->call.time);
  if (on == nullptr) checker_.settle_races();
  if (on != nullptr && recording != nullptr) checker_.note_hold(on->id, recording->hold);
  if (!event.is_shareable) return;
  checker_.note_event_wait(recording != nullptr ? std::optional{recording->call} : std::nullopt);
  // The first turn of a loop may wait for nothing on purpose, so such a wait is a note, and none if another follows.
  const EarlyWait* early = find_in(early_waits_, key(event.id));
  if (recording != nullptr && early != nullptr && early->breach.at_most == FindingSeverity::note)
    early_waits_.erase(key(event.id));
  if (recording == nullptr && early == nullptr && kind() != Kind::query_event && judgement_.graphs == 0)
    early_waits_[key(event.id)] = {
        checker_.breach_of(id_of(CallRule::event_wait_before_record), {}, FindingSeverity::note)};
}

}  // namespace cts::trace
