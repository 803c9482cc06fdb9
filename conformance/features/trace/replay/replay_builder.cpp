#include "features/trace/replay/replay_builder.hpp"

#include "base/text.hpp"
#include "features/trace/replay/legal_calls.hpp"
#include "rules/predictions.hpp"

namespace cts::trace {
namespace {

using rules::Access;
using rules::Extent;
using rules::Run;

constexpr std::size_t most_delays = 16;
constexpr std::size_t most_runs_through_an_import = 16;
constexpr Bytes largest_pinned_copy = Bytes{64} << 20U;

// The way that bytes came, which names their check and places it in the matrix of pairs.
struct Route {
  std::string name{};
  std::optional<Pair> pair{};  // none if they crossed several links
  Mechanism mechanism = Mechanism::copy_engine;

  [[nodiscard]] bool is_between_gpus() const { return !pair || !pair->one_gpu(); }
};

int first_byte(const Run& run) { return run.counts_up ? 1 + run.value : run.value; }

// Whether writing `runs` there would leave some run as it begins, so that a lost write might not show.
bool could_pass_by_luck(const std::vector<Run>& runs, const std::vector<Run>& present) {
  return std::ranges::any_of(runs, [&](const Run& run) {
    return std::ranges::any_of(present, [&](const Run& old) {
      return run.extent.overlaps(old.extent) &&
             first_byte(run.within(old.extent)) == first_byte(old.within(run.extent));
    });
  });
}

class ReplayBuilder {
 public:
  ReplayBuilder(const std::vector<JobCall>& calls, const ReplayLimits& limits)
      : limits_(limits), legal_(calls, static_cast<int>(limits.room.size())), room_(limits.room) {
    for (const JobCall& call : calls) {
      if (call.kind == Kind::map) reserved_[call.object] = std::max(reserved_[call.object], call.offset + call.size);
    }
  }

  BuiltReplay build(const std::vector<JobCall>& calls) {
    for (const JobCall& call : calls) {
      processes_.insert(call.process);
      if (legal_.steps.size() > limits_.steps || processes_.size() > limits_.processes)
        built_.shortage = Shortage::steps;
      if (moved_ > limits_.bytes_moved) built_.shortage = Shortage::bytes;
      if (built_.shortage != Shortage::none) break;
      take(call);
    }
    built_.has_last_call = !calls.empty() && legal_.steps.has(calls.back().id);
    for (const Id memory : rules::keys_of(state().memories)) compare_through_all(memory);
    if (moved_ > limits_.bytes_moved && built_.shortage == Shortage::none) built_.shortage = Shortage::bytes;
    built_.script = legal_.steps.script(!limits_.moves_data);
    return built_;
  }

 private:
  void take(JobCall call) {
    const bool is_plain_event = call.kind == Kind::create_event && (call.value & interprocess_event) == 0;
    if (call.kind == Kind::create_stream || is_plain_event) return void(unmade_[call.id] = call);
    if (is_pointless(call)) return;
    for (const Id input : call.inputs()) {
      if (const auto made = unmade_.extract(input)) legal_.play(made.mapped());
    }
    const auto inputs = call.inputs();
    const bool has_inputs = std::ranges::all_of(inputs, [&](Id id) { return legal_.steps.has(id); });
    const bool is_played = has_inputs && (call.moves_data()    ? transfer(call)
                                          : call.only_orders() ? order(call)
                                                               : change(call));
    built_.calls_played += is_played ? 1 : 0;
    built_.transfers_played += is_played && call.moves_data() ? 1 : 0;
    const auto is_remote = [&](Id pointer) { return pointer != 0 && at(pointer).place != call.gpu; };
    built_.shares |= is_played && (call.is_import() || call.result != 0 ||
                                   (call.moves_data() && (is_remote(call.object) || is_remote(call.other))));
    // Leaving out any other loses no test.
    const bool matters = call.moves_data() || call.is_import() || call.kind == Kind::map;
    built_.calls_refused += !is_played && matters && built_.shortage == Shortage::none ? 1 : 0;
  }

  bool is_pointless(const JobCall& call) {
    if (!limits_.moves_data && is_work(call.kind)) return call.result == 0;
    if (call.kind == Kind::destroy_event) return unmade_.contains(call.object);
    if (!call.only_orders() || (call.object != 0 && is_shared_event(call.object))) return false;
    if (call.kind != Kind::record && unmade_.contains(call.object)) return true;
    return state().pending.empty() || (call.kind != Kind::stream_wait && unmade_.contains(call.stream));
  }

  bool is_shared_event(Id event) {
    return legal_.steps.has(event) && (at(at(event).root).value & interprocess_event) != 0;
  }

  // Of what a process has.
  bool change(JobCall call) {
    using enum Kind;
    if (call.kind == allocate_async && call.pool == 0) call.kind = allocate;
    if (call.kind == free_async && at(call.root).kind == allocate) call.kind = free;
    if (call.kind == allocate || call.kind == allocate_async || call.kind == create_physical)
      return this->allocate(call);
    if (call.kind == open) call.value = 1;
    if (call.kind == enable_peer) call.value = 0;
    if (call.kind == export_memory || call.kind == export_pointer)
      call.offset = call.offset < at(call.object).size ? call.offset : 0;
    if (call.kind == reserve) call.size = std::max(reserved_[call.id], rules::block_size);
    if (call.is_import() || call.kind == map || call.kind == grant || call.kind == unmap)
      call.size = at(call.root).size;
    if (call.kind == map) call.other_offset = 0;
    if (call.kind == free || call.kind == free_async || call.kind == close || call.kind == unmap)
      compare_through(call.object);
    for (const auto& [key, view] : call.kind == process_exit ? state().views : decltype(state().views){}) {
      if (key.process == call.process) compare_through(view.name);
    }
    const bool had_memory = state().memories.contains(call.root);
    if (legal_.play(call) == 0) return false;
    if (had_memory && !state().memories.contains(call.root))
      room_.at(static_cast<std::size_t>(at(call.root).place)) += at(call.root).size;
    // New VMM memory can be written only now.
    if (call.kind == grant && contents_of(call.object).runs().empty()) fill(call.object, {0, call.size});
    return true;
  }

  bool allocate(JobCall call) {
    built_.allocations_scaled += call.size > limits_.largest_allocation ? 1 : 0;
    call.size = std::min(call.size, limits_.largest_allocation);
    if (call.kind == Kind::allocate) call.gpu = call.place;
    if (call.kind == Kind::allocate) call.stream = rules::legacy_stream;
    const Id memory = take_room(call);
    built_.bytes_allocated += memory != 0 ? call.size : 0;
    if (memory != 0 && call.kind != Kind::create_physical) fill(memory, {0, call.size});
    return memory != 0;
  }

  Id take_room(const JobCall& allocation) {
    Bytes& room = room_.at(static_cast<std::size_t>(allocation.place));
    if (allocation.size > room) built_.shortage = Shortage::room;
    const Id memory = allocation.size > 0 && allocation.size <= room ? legal_.play(allocation) : 0;
    room -= memory != 0 ? allocation.size : 0;
    return memory;
  }

  // The work that a wait is for is held up for a moment, so that a wait that does nothing shows.
  bool order(const JobCall& call) {
    const rules::Event* event =
        call.object == 0 || call.kind == Kind::record ? nullptr : find_in(state().events, at(call.object).root);
    const rules::Key own{call.process, call.kind == Kind::stream_wait && event != nullptr ? legal_.stream_of(call) : 0};
    bool is_first = true;
    for (const Id work : event != nullptr ? event->captured : rules::Works{}) {
      const bool is_elsewhere = routes_.contains(work) && state().pending.at(work).stream != own;
      if (!is_elsewhere || !awaited_.insert(work).second) continue;
      if (std::exchange(is_first, false) && delays_++ < most_delays) legal_.steps.delay(work);
    }
    if (legal_.play(call) == 0) return false;
    if (call.kind != Kind::record && call.kind != Kind::stream_wait) compare_what_is_settled();
    return true;
  }

  bool transfer(JobCall call) {
    for (const auto& [pointer, offset] : {std::pair{call.object, &call.offset}, {call.other, &call.other_offset}}) {
      if (pointer == 0) continue;
      if (!legal_.view_of(pointer)) return false;
      if (at(pointer).size == limits_.largest_allocation) {
        *offset %= at(pointer).size;
        call.size = std::min(call.size, at(pointer).size - *offset);
      }
      if (!rules::fits(*offset, call.size, at(pointer).size)) return false;
    }
    if (call.size == 0) return false;
    if (call.object == 0) return read(call);
    if (call.other != 0) return copy(call);
    if (call.kind == Kind::launch && !load(call)) return false;
    if (call.kind == Kind::launch && call.value == 0) return true;
    if (call.size > largest_pinned_copy && call.kind != Kind::launch) call.value = plain_copy;
    const char* name = call.kind == Kind::launch ? "kernel_store" : call.kind == Kind::memset ? "memset" : "upload";
    const bool is_queued = call.kind == Kind::launch || call.kind == Kind::memset || call.value == from_pinned_memory;
    if (!write(call, route_of(name, call, call.gpu, at(call.object).place))) return false;
    if (!is_queued) compare_what_is_settled();
    return true;
  }

  // What a kernel may read is copied by a kernel of ours.
  bool load(const JobCall& kernel) {
    if (!legal_.reaches(kernel.object, kernel.gpu, Access::read)) return false;
    JobCall call = kernel;
    call.id = kernel.value == 0 ? kernel.id : 0;
    call.other = kernel.object;
    call.other_offset = std::exchange(call.offset, 0);
    call.object = take_room(
        {.kind = Kind::allocate, .process = call.process, .gpu = call.gpu, .size = call.size, .place = call.gpu});
    scratch_.insert(call.object);
    return call.object != 0 && copy(call);
  }

  bool copy(const JobCall& call) {
    const Extent from{call.other_offset, call.other_offset + call.size};
    const Extent to{call.offset, call.offset + call.size};
    const int source_gpu = at(call.other).place;
    const int gpu = at(call.object).place;
    Route route = route_of(call.kind == Kind::launch ? "kernel_load" : "copy", call,
                           source_gpu != gpu ? source_gpu : call.gpu, gpu);
    // A failure can be put down to one link only if the bytes crossed no other.
    const bool is_idle = state().work_on(at(call.other).root).empty();
    const auto is_second_link = [&](const Run& run) {
      return route.is_between_gpus() && routes_.at(run.writer).is_between_gpus();
    };
    std::vector<Run> runs = contents_of(call.other).runs_in(from);
    if (runs.empty() || (is_idle && std::ranges::any_of(runs, is_second_link))) fill(call.other, from);
    runs = contents_of(call.other).runs_in(from);
    for (Run& run : runs) {
      const Route& earlier = routes_.at(run.writer);
      if (earlier.is_between_gpus())
        route = route.is_between_gpus() && route.pair != earlier.pair ? Route{"relayed"} : earlier;
      run.extent = {run.extent.begin + to.begin - from.begin, run.extent.end + to.begin - from.begin};
    }
    std::vector<Run> present = contents_of(call.object).runs_in(to);
    std::erase_if(present, [&](const Run& run) { return state().pending.contains(run.writer); });
    if (could_pass_by_luck(runs, present)) fill(call.object, to, runs);
    return play_write(call, 0, route);
  }

  bool write(const JobCall& call, const Route& route, std::vector<Run> unlike = {}) {
    const Extent extent{call.offset, call.offset + call.size};
    for (const Run& run : contents_of(call.object).runs_in(extent)) unlike.push_back(run);
    const auto next = [&] {
      return Run{extent, call.kind != Kind::memset, phase_ = (phase_ + 1) % rules::counting_period};
    };
    for (int tries = 0; could_pass_by_luck({next()}, unlike) && tries < rules::counting_period;) ++tries;
    return play_write(call, phase_, route);
  }

  bool play_write(const JobCall& call, int phase, const Route& route) {
    const Id memory = at(call.object).root;
    // What has finished and is about to be overwritten gets its last chance.
    const auto is_lost = [&](const Run& run) {
      return unchecked_[memory].contains(run.writer) && !state().pending.contains(run.writer);
    };
    const auto present = contents_of(call.object).runs_in({call.offset, call.offset + call.size});
    if (std::ranges::any_of(present, is_lost)) compare_new_bytes(memory);
    const Id work = legal_.play(call, phase);
    if (work == 0) return false;
    routes_[work] = route;
    if (route.name != own_fill) unchecked_[memory].insert(work);
    moved_ += call.size;
    return true;
  }

  // By the memory's owner, on its own GPU and apart from the job's streams.
  void fill(Id pointer, Extent extent, const std::vector<Run>& unlike = {}) {
    const auto through = nearest_pointer(at(pointer).root, Access::write);
    if (!through || !limits_.moves_data) return;
    const auto [own, gpu] = *through;
    const Id process = at(own).process;
    legal_.wait_for(state().work_on(at(own).root));
    const Id stream = legal_.own_stream(process, gpu);
    write({.kind = Kind::launch,
           .process = process,
           .gpu = gpu,
           .object = own,
           .stream = stream,
           .offset = extent.begin,
           .size = extent.size()},
          {own_fill, Pair{gpu, at(own).place}, Mechanism::kernel_store}, unlike);
    legal_.wait_for(rules::Works{state().streams.at({process, stream})});
  }

  Route route_of(std::string name, const JobCall& call, int from, int to) {
    const bool is_ipc = is_import(call.object) || is_import(call.other);
    const bool is_upload = call.other == 0 && call.kind != Kind::launch && call.kind != Kind::memset;
    Route route{is_ipc ? "ipc_" + name : std::move(name), Pair{is_upload && !is_ipc ? to : from, to}};
    if (call.kind == Kind::launch) route.mechanism = call.other == 0 ? Mechanism::kernel_store : Mechanism::kernel_load;
    if (is_ipc) route.mechanism = Mechanism::ipc;
    const bool is_direct = legal_.reaches(call.object, from, Access::write) || call.other == 0 ||
                           legal_.reaches(call.other, to, Access::read);
    if (route.mechanism == Mechanism::copy_engine && !is_direct) route = {"staged_copy", route.pair, Mechanism::staged};
    return route;
  }

  // The job's copy to the host. If it rests on a wait for other work, it is made again once that work has surely
  // finished, which tells a wait that did nothing from bytes that never came.
  bool read(const JobCall& call) {
    const Extent extent{call.other_offset, call.other_offset + call.size};
    const auto gpu =
        legal_.reaches(call.other, call.gpu, Access::read) ? call.gpu : legal_.gpu_for(call.other, Access::read);
    if (!gpu) return false;
    if (call.stream != rules::legacy_stream || *gpu != call.gpu)
      legal_.play({.kind = Kind::wait_for_stream, .process = call.process, .gpu = call.gpu, .stream = call.stream});
    std::set<Id> awaited;
    compare(call.other, *gpu, extent, [&](Run& run) -> std::optional<Route> {
      if (!awaited_.contains(run.writer) || confirmed_.contains(run.writer)) return std::nullopt;
      awaited.insert(run.writer);
      run.promise = rules::Promise::stream_waits;
      const Route route = route_of_read(call.other, *gpu, run);
      return Route{"waited_read", route.pair, route.mechanism};
    });
    for (const Id work : awaited) {
      const JobCall& made = at(work);
      legal_.play({.kind = Kind::wait_for_stream, .process = made.process, .gpu = made.gpu, .stream = made.stream});
      confirmed_.insert(work);
    }
    compare(call.other, *gpu, extent, [&](Run& run) { return route_of_read(call.other, *gpu, run); });
    compare_what_is_settled();
    return true;
  }

  Route route_of_read(Id pointer, int gpu, const Run& run) {
    const Route& written = routes_.at(run.writer);
    if (!is_import(pointer) || written.is_between_gpus()) return written;
    return {"ipc_read", Pair{at(pointer).place, gpu}, Mechanism::ipc};
  }

  // Only where that makes no process wait, so that the job's own order is still tested.
  void compare_what_is_settled() {
    for (const Id memory : rules::keys_of(unchecked_)) {
      const auto through = nearest_pointer(memory, Access::read);
      if (through && (!state().work_on(memory).empty() || !is_idle(at(through->first).process, through->second)))
        continue;
      compare_new_bytes(memory);
      if (scratch_.erase(memory) == 0) continue;
      const JobCall made = at(memory);
      if (legal_.play({.kind = Kind::free, .process = made.process, .gpu = made.gpu, .object = memory}) != 0)
        room_.at(static_cast<std::size_t>(made.place)) += made.size;
    }
  }

  bool is_idle(Id process, int gpu) {
    const rules::Works* queued = find_in(state().processes.at(process).queued, gpu);
    return queued == nullptr || queued->empty();
  }

  void compare_new_bytes(Id memory) {
    const auto writers = unchecked_.extract(memory);
    const auto through = nearest_pointer(memory, Access::read);
    if (!writers || !through) return;
    compare(through->first, through->second, {0, at(memory).size}, [&](Run& run) {
      return writers.mapped().contains(run.writer) ? std::optional{routes_.at(run.writer)} : std::nullopt;
    });
  }

  // Before a pointer goes: all that it leads to must still be right.
  void compare_through(Id pointer) {
    const auto gpu = legal_.view_of(pointer) ? legal_.gpu_for(pointer, Access::read) : std::nullopt;
    if (!gpu) return;
    if (is_import(pointer)) compare_new_bytes(at(pointer).root);
    unchecked_.erase(at(pointer).root);
    std::size_t runs = 0;
    compare(pointer, *gpu, {0, at(pointer).size}, [&](Run& run) {
      return is_import(pointer) && ++runs > most_runs_through_an_import
                 ? std::nullopt
                 : std::optional{route_of_read(pointer, *gpu, run)};
    });
  }

  void compare_through_all(Id memory) {
    for (const rules::Key view : state().views_of(memory)) compare_through(state().views.at(view).name);
  }

  // `route_of` leaves a run out by giving nothing.
  void compare(Id pointer, int gpu, Extent extent, const std::function<std::optional<Route>(Run&)>& route_of) {
    JobCall call{.kind = Kind::blocking_copy,
                 .process = at(pointer).process,
                 .gpu = gpu,
                 .other = pointer,
                 .other_offset = extent.begin,
                 .size = extent.size()};
    const auto op = contents_of(pointer).runs().empty() ? std::nullopt : legal_.prepare_read(call);
    bool has_read = false;
    for (Run run : op ? prediction_of(*op, state()).runs : std::vector<Run>{}) {
      const auto route = route_of(run);
      if (!route) continue;
      call.other_offset = run.extent.begin;
      call.size = run.extent.size();
      const script::Data data = run.counts_up ? counting_data(run.origin, run.value)
                                              : script::Data{static_cast<std::uint64_t>(run.value), 0, true};
      legal_.steps.add_comparison(
          call, data, {.name = route->name, .pair = route->pair, .claim = claim_for(run), .via = route->mechanism});
      built_.bytes_compared += call.size;
      moved_ += call.size;
      has_read = true;
    }
    if (has_read) apply(*op, state());
  }

  // The model has one kind of copy.
  std::string claim_for(const Run& run) {
    if (run.promise != rules::Promise::copy_copies) return claim_of(run.promise);
    const JobCall& copy = at(run.writer);
    return fmt::format("{}.{}copies", copy.value == peer_call ? "peer_copy" : "memcpy",
                       copy.kind == Kind::copy ? "async_" : "");
  }

  // The owner's if it still has one, with a GPU that can use it.
  std::optional<std::pair<Id, int>> nearest_pointer(Id memory, Access need) {
    std::optional<std::pair<Id, int>> found;
    for (const rules::Key view : state().views_of(memory)) {
      const Id pointer = state().views.at(view).name;
      const auto gpu = legal_.gpu_for(pointer, need);
      if (gpu && (!found || !is_import(pointer))) found = {pointer, *gpu};
    }
    return found;
  }

  bool is_import(Id pointer) { return pointer != 0 && at(at(pointer).root).process != at(pointer).process; }
  const rules::Contents& contents_of(Id pointer) { return state().memories.at(at(pointer).root).contents; }
  const JobCall& at(Id id) { return legal_.steps.at(id); }
  rules::State& state() { return legal_.state; }

  static constexpr const char* own_fill = "untouched";

  const ReplayLimits& limits_;
  LegalCalls legal_;
  BuiltReplay built_;
  std::vector<Bytes> room_;
  Bytes moved_ = 0;
  std::set<Id> processes_;
  std::map<Id, Bytes> reserved_;          // as much of each reservation as is ever mapped
  std::map<Id, JobCall> unmade_;          // streams and events that nothing has needed yet
  std::map<Id, Route> routes_;            // of each write
  std::map<Id, std::set<Id>> unchecked_;  // the writes to each memory
  std::set<Id> scratch_;
  std::set<Id> awaited_;    // the writes that another stream or process waits for
  std::set<Id> confirmed_;  // and that their own process has since waited for
  std::size_t delays_ = 0;
  int phase_ = 0;
};

}  // namespace

BuiltReplay build_replay(const std::vector<JobCall>& calls, const ReplayLimits& limits) {
  return ReplayBuilder{calls, limits}.build(calls);
}

}  // namespace cts::trace
