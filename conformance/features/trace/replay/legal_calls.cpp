#include "features/trace/replay/legal_calls.hpp"

#include <numeric>

#include "base/text.hpp"

namespace cts::trace {
namespace {

using rules::Access;
using rules::find_in;
using Action = rules::Kind;

constexpr std::size_t longest_queue = 256;

// Those that the model has no operation for change nothing that it knows of.
std::optional<Action> action_of(const JobCall& call) {
  static const std::map<Kind, Action> actions{{Kind::allocate, Action::allocate},
                                              {Kind::allocate_async, Action::allocate_from_pool},
                                              {Kind::free, Action::free},
                                              {Kind::free_async, Action::free_async},
                                              {Kind::export_memory, Action::export_memory},
                                              {Kind::open, Action::open},
                                              {Kind::close, Action::close},
                                              {Kind::create_pool, Action::create_pool},
                                              {Kind::import_pool, Action::import_pool},
                                              {Kind::destroy_pool, Action::destroy_pool},
                                              {Kind::export_pointer, Action::export_pointer},
                                              {Kind::import_pointer, Action::import_pointer},
                                              {Kind::create_physical, Action::create_physical},
                                              {Kind::import_physical, Action::import_physical},
                                              {Kind::release_physical, Action::release_physical},
                                              {Kind::reserve, Action::reserve},
                                              {Kind::map, Action::map},
                                              {Kind::unmap, Action::unmap},
                                              {Kind::free_addresses, Action::free_addresses},
                                              {Kind::create_stream, Action::create_stream},
                                              {Kind::create_event, Action::create_event},
                                              {Kind::export_event, Action::export_event},
                                              {Kind::open_event, Action::open_event},
                                              {Kind::destroy_event, Action::destroy_event},
                                              {Kind::record, Action::record},
                                              {Kind::stream_wait, Action::make_stream_wait},
                                              {Kind::wait_for_event, Action::wait_for_event},
                                              {Kind::query_event, Action::wait_for_event},
                                              {Kind::wait_for_stream, Action::wait_for_stream},
                                              {Kind::wait_for_gpu, Action::wait_for_gpu},
                                              {Kind::memset, Action::memset},
                                              {process_exit, Action::exit}};
  if (!call.moves_data() || call.kind == Kind::memset)
    return actions.contains(call.kind) ? std::optional{actions.at(call.kind)} : std::nullopt;
  if (call.object == 0) return Action::read;
  if (call.other != 0) return call.kind == Kind::launch ? Action::copy_by_kernel : Action::copy;
  return call.kind == Kind::launch || call.value == from_pinned_memory ? Action::fill_by_kernel : Action::upload;
}

bool gives_pointer(Kind kind) {
  return contains(std::array{Kind::allocate, Kind::allocate_async, Kind::open, Kind::import_pointer, Kind::map}, kind);
}

}  // namespace

LegalCalls::LegalCalls(const std::vector<JobCall>& planned, int gpus)
    : steps(planned), gpus_(gpus), latest_(planned.empty() ? 0 : planned.back().id) {}

Id LegalCalls::play(JobCall call, int phase) {
  if (started_.insert(call.process).second)
    apply({.kind = Action::start, .process = call.process, .value = INT_MIN}, state);
  const auto inputs = call.inputs();
  if (!state.processes.contains(call.process) || !std::ranges::all_of(inputs, [&](Id id) { return steps.has(id); }) ||
      !is_safe(call))
    return 0;
  if (call.id == 0) call.id = ++latest_;
  if (call.root == 0) call.root = call.id;
  take_precautions(call);
  const auto op = operation_of(call, phase);
  if (op && !make_legal(*op, call.gpu)) return 0;
  if (op) apply(*op, state);
  steps.add(call, call.kind == Kind::memset ? script::Data{static_cast<std::uint64_t>(phase), 0, true}
                                            : counting_data(call.id, phase));
  if (call.kind == Kind::create_stream)
    waits_[call.id] = {.kind = Kind::wait_for_stream, .process = call.process, .gpu = call.gpu, .stream = call.id};
  follow_access(call);
  return call.id;
}

// What the model cannot see: which call gave a pointer or a handle, and what each GPU can reach.
bool LegalCalls::is_safe(const JobCall& call) const {
  for (const Id input : {call.object, call.other}) {
    if (input != 0 && gives_pointer(steps.at(input).kind) && !view_of(input)) return false;
  }
  const auto can_use = [&](Id pointer, Access need) {
    const bool is_on_any_gpu = call.kind == Kind::copy || call.kind == Kind::blocking_copy;
    return pointer == 0 || (is_on_any_gpu ? gpu_for(pointer, need).has_value() : reaches(pointer, call.gpu, need));
  };
  if (call.moves_data()) return can_use(call.object, Access::write) && can_use(call.other, Access::read);
  const auto holds = [&](const auto& handles) { return handles.contains({call.process, steps.at(call.object).root}); };
  const auto is_its = [&](const auto& handles) {
    return holds(handles) && state.owner_of(steps.at(call.object).root) == call.process;
  };
  if (call.is_import() && !state.processes.contains(steps.at(call.other).process)) return false;
  switch (call.kind) {
    case Kind::free:
    case Kind::free_async:
    case Kind::close: return call.offset == 0;
    case Kind::open: return call.object != 0 || !state.views.contains({call.process, call.root});
    case Kind::export_pool: return is_its(state.pool_handles) && steps.at(call.object).value != 0;
    case Kind::export_physical: return is_its(state.physical_handles) && steps.at(call.object).value != 0;
    case Kind::export_event: return (steps.at(call.object).value & interprocess_event) != 0;
    case Kind::grant_pool: return holds(state.pool_handles) && call.place != steps.at(call.object).place;
    case Kind::destroy_pool:
      return std::ranges::none_of(state.views, [&](const auto& entry) {
        return entry.first.process == call.process && state.memory_of(entry.first).pool == call.root;
      });
    case Kind::enable_peer: return call.gpu != call.place && !peers_.contains({call.process, call.gpu, call.place});
    case process_exit: return !steps.is_awaited(call.process, call.id);
    default: return true;
  }
}

void LegalCalls::take_precautions(const JobCall& call) {
  const bool lowers_access =
      (call.kind == Kind::grant || call.kind == Kind::grant_pool) && Access{call.value} != Access::write;
  if (lowers_access || call.kind == Kind::destroy_pool || call.kind == process_exit ||
      state.pending.size() > longest_queue)
    wait_for(state.work_where([&](const rules::Work& work) { return work.stream.process == call.process; }));
  // The driver may not have got to an earlier free, and would then see a second import.
  if (call.kind == Kind::import_pointer && state.dropped.contains({call.process, call.root}))
    wait_for(state.work_on(call.root));
  // A descriptor keeps its memory when no process has that.
  if (call.kind == Kind::import_physical) {
    const JobCall& origin = steps.at(call.root);
    state.memories.try_emplace(call.root,
                               rules::Memory{rules::MemoryKind::vmm, origin.process, origin.place, origin.size});
  }
}

std::optional<rules::Operation> LegalCalls::operation_of(const JobCall& call, int phase) {
  const auto action = action_of(call);
  if (!action) return std::nullopt;
  const auto name_of = [&](Id id) { return id == 0 || steps.at(id).kind == Kind::map ? id : steps.at(id).root; };
  rules::Operation op{*action,   call.process, name_of(call.object), stream_of(call),   call.offset,
                      call.size, phase,        name_of(call.other),  call.other_offset, call.id};
  if (call.is_import() || *action == Action::read) op.object = std::exchange(op.other, 0);
  if (*action == Action::read) op.offset = call.other_offset;
  if (*action == Action::allocate_from_pool) op.other = name_of(call.pool);
  if (*action == Action::create_stream) op.value = call.value & 1;
  if (*action == Action::export_memory || *action == Action::export_pointer) op.offset = 0;
  if (*action != Action::map) return op;
  std::swap(op.object, op.other);
  op.other_offset = call.offset;
  return op;
}

bool LegalCalls::make_legal(const rules::Operation& op, int gpu) {
  state.processes.at(op.process).gpu = gpu;
  const auto breaches = breaches_of(op, state);
  if (std::ranges::find(breaches, rules::Remedy::none, &rules::Breach::remedy) != breaches.end()) return false;
  for (const rules::Breach& breach : breaches) wait_for(breach.earlier);
  state.processes.at(op.process).gpu = gpu;
  return true;
}

void LegalCalls::wait_for(const rules::Works& works) {
  for (const Id id : works) {
    const rules::Work* work = find_in(state.pending, id);
    if (work == nullptr) continue;
    JobCall wait = waits_.at(work->stream.object);
    wait.id = ++latest_;
    apply({.kind = Action::wait_for_stream, .process = wait.process, .stream = work->stream.object}, state);
    steps.add(wait);
  }
}

std::optional<rules::Operation> LegalCalls::prepare_read(JobCall read) {
  read.id = ++latest_;
  if (!steps.has(read.other) || !is_safe(read)) return std::nullopt;
  const auto op = operation_of(read, 0);
  return make_legal(*op, read.gpu) ? op : std::nullopt;
}

// The model has one grant for each process, so it is told that all is granted.
void LegalCalls::follow_access(const JobCall& call) {
  if (call.kind == Kind::enable_peer) peers_.insert({call.process, call.gpu, call.place});
  if (call.kind == Kind::grant || call.kind == Kind::grant_pool)
    grants_[{call.object, call.place}] = Access{call.value};
  if (call.kind == Kind::import_pool) state.pool_handles.at({call.process, call.root}).access = Access::write;
  if (rules::View* view = call.kind == Kind::map ? find_in(state.views, {call.process, call.id}) : nullptr)
    view->access = Access::write;
}

std::optional<rules::Key> LegalCalls::view_of(Id pointer) const {
  const JobCall& made = steps.at(pointer);
  const rules::Key key{made.process, made.kind == Kind::map ? pointer : made.root};
  const rules::View* view = find_in(state.views, key);
  return view != nullptr && view->name == pointer ? std::optional{key} : std::nullopt;
}

bool LegalCalls::reaches(Id pointer, int gpu, Access need) const {
  const JobCall& made = steps.at(pointer);
  if (made.kind == Kind::open) return gpu == made.gpu;
  if (made.kind != Kind::map && gpu == made.place) return true;
  if (made.kind == Kind::allocate) return peers_.contains({made.process, gpu, made.place});
  const Access* granted = find_in(grants_, {made.kind == Kind::map ? pointer : made.pool, gpu});
  return granted != nullptr && *granted >= need;
}

std::optional<int> LegalCalls::gpu_for(Id pointer, Access need) const {
  const JobCall& made = steps.at(pointer);
  std::vector<int> gpus(static_cast<std::size_t>(gpus_));
  std::iota(gpus.begin(), gpus.end(), 0);
  gpus.insert(gpus.begin(), {steps.at(made.root).process == made.process ? made.place : made.gpu, made.place});
  const auto found = std::ranges::find_if(gpus, [&](int gpu) { return reaches(pointer, gpu, need); });
  return found == gpus.end() ? std::nullopt : std::optional{*found};
}

Id LegalCalls::stream_of(const JobCall& call) {
  const auto default_stream = [&](Id name) {
    const auto [entry, is_new] = default_streams_.try_emplace({call.process, call.gpu, name}, latest_ + 1);
    if (!is_new) return entry->second;
    const auto kind = name == rules::legacy_stream ? rules::StreamKind::legacy : rules::StreamKind::blocking;
    state.processes.at(call.process).gpu = call.gpu;
    apply({.kind = Action::create_stream, .process = call.process, .value = static_cast<int>(kind), .id = ++latest_},
          state);
    waits_[latest_] = {.kind = Kind::wait_for_stream, .process = call.process, .gpu = call.gpu, .stream = name};
    return latest_;
  };
  default_stream(rules::legacy_stream);
  return call.stream > 0 ? call.stream : default_stream(call.stream);
}

Id LegalCalls::own_stream(Id process, int gpu) {
  Id& stream = default_streams_[{process, gpu, 0}];
  if (stream == 0) stream = play({.kind = Kind::create_stream, .process = process, .gpu = gpu, .value = 1});
  return stream;
}

}  // namespace cts::trace
