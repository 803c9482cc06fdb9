// From the records of a host's logs to a job's calls.
#include <bit>

#include "features/trace/judge/kernel.hpp"
#include "features/trace/judge/linker.hpp"
#include "features/trace/replay/traced_job.hpp"
#include "model/platform.hpp"

namespace cts::trace {
namespace {

constexpr std::size_t most_job_calls = 1'000'000;
// A trace has only a kernel's pointers, so ours use this much from each.
constexpr Bytes bytes_of_a_kernel = Bytes{1} << 20U;

Word magnitude_of(Bytes size) { return std::bit_width(static_cast<Word>(size)); }
Word alignment_of(Bytes offset) { return static_cast<Word>(std::countr_zero(static_cast<Word>(offset) | 512U)); }

class JobReader final : public MergedReader {
 public:
  JobReader(const std::vector<Log>& logs, const std::set<Moment>& wanted) : logs_(logs), wanted_(wanted) {}

  TracedJob job;

  void add(std::size_t log, const Record& record) override {
    const capture::RecordHead& head = record.head;
    if (head.kind < Kind::gpu || job.is_cut) return;
    enter(log, head.time);
    record_ = &record;
    if (head.kind == Kind::gpu) return add_gpu();
    const bool is_second = capture::has_second_record(head.kind) && head.kind != Kind::blocking_copy;
    call_.kind = head.kind;
    // A call that never returned may be what the job hung in.
    const bool is_pending = !head.result.is_set() && (is_work(head.kind) || call_.is_import() || call_.is_release());
    if (!is_pending && (!head.result.is_set() || is_second != (head.is_second != 0))) return;
    call_.result = is_pending ? 0 : static_cast<int>(head.result.value());
    call_.is_by_driver = function().starts_with("cuIpc");
    call_.gpu = call_.place = gpu_of_context(fields().context);
    call_.size = bytes(fields().size);
    if (call_.kind == Kind::enable_peer && call_.result == result::already_enabled) call_.result = 0;
    if (call_.result == 0 || is_wanted()) return dispatch();
    if (call_.is_import() || call_.moves_data() ||
        contains(std::array{Kind::enable_peer, Kind::map, Kind::grant, Kind::grant_pool}, call_.kind))
      omit(Omission::failure);
  }

  // A process that was killed may have ended at either time.
  void leave(std::size_t log, Time time) override { end(log, time); }

  void end(std::size_t log, Time time) override {
    enter(log, time);
    call_.kind = process_exit;
    store(call_);
  }

  void stop_judging_work() override {}

 private:
  // It joins the job when a call first needs it, since most streams, events and buffers have no part in sharing.
  struct Object {
    JobCall creation{};
    int references = 1;
    bool is_shared = false;
    bool is_pinned = false;
  };

  struct Holdings {
    std::map<Word, Object> memory{};  // What is in the job is kept after its end, until the address is used again.
    std::map<Word, Object> reservations{};
    std::map<Word, Object> pools{};
    std::map<Word, Object> physicals{};
    std::map<Word, Object> events{};
    std::map<Word, Object> streams{};
    std::map<Word, Word> contexts{};
    std::map<Word, int> gpus{};
    std::map<Word, KernelTraits> kernels{};
    Word latest_context = 0;
    std::size_t allocations = 0;
    int captures = 0;
  };

  struct Within {
    Object* object = nullptr;
    Bytes offset = 0;

    [[nodiscard]] Bytes room() const { return object == nullptr ? INT64_MAX : object->creation.size - offset; }
  };

  void enter(std::size_t log, Time time) {
    moment_ = {log, time};
    self_ = &processes_[log];
    call_ = {.process = static_cast<Id>(log) + 1};
  }

  void dispatch() {
    using enum Kind;
    switch (call_.kind) {
      case context_created: self_->contexts[self_->latest_context = fields().context] = fields().gpu; return;
      case allocate:
      case allocate_async:
      case allocate_host: return this->allocate();
      case free:
      case free_async:
      case close:
      case free_host:
      case export_memory:
      case export_pointer: return use_pointer();
      case enable_peer:
        call_.place = fields().other != 0 ? gpu_of_context(fields().other) : gpu_numbered(fields().gpu);
        call_.value = static_cast<int>(fields().flags);
        return void(store(call_));
      case create_pool: return create(self_->pools);
      case create_physical: return create(self_->physicals);
      case reserve: return create(self_->reservations);
      case create_event: return create(self_->events);
      case create_stream: return create(self_->streams);
      case open:
      case import_pointer: return import(self_->memory);
      case import_pool: return import(self_->pools);
      case import_physical: return import(self_->physicals);
      case open_event: return import(self_->events);
      case export_pool:
      case grant_pool:
      case destroy_pool: return use(self_->pools);
      case export_physical:
      case release_physical: return use(self_->physicals);
      case free_addresses: return use(self_->reservations);
      case export_event:
      case destroy_event: return use(self_->events);
      case retain_physical:
        if (Object* physical = find_in(self_->physicals, fields().object)) ++physical->references;
        return;
      case map: return this->map();
      case grant:
      case unmap: return use_mappings();
      case begin_capture: ++self_->captures; return;
      case end_capture: self_->captures = std::max(self_->captures - 1, 0); return;
      case allocate_managed: return omit(Omission::managed);
      case create_multicast: return omit(Omission::multicast);
      default:
        if (capture::is_work(call_.kind) && self_->captures == 0) queue();
    }
  }

  void add_gpu() {
    const std::string uuid = uuid_in(*record_);
    const auto number = std::ranges::find(job.gpus, uuid) - job.gpus.begin();
    if (number == most_gpus) return;
    if (number == std::ssize(job.gpus)) job.gpus.push_back(uuid);
    self_->gpus[fields().gpu] = static_cast<int>(number);
  }

  // Negative for the host, or for a GPU that the process does not have.
  [[nodiscard]] int gpu_numbered(Word ordinal) const {
    // A layer may refuse a process's first call before the driver has named any GPU to it.
    if (self_->gpus.empty() && ordinal < job.gpus.size()) return static_cast<int>(ordinal);
    return self_->gpus.contains(ordinal) ? self_->gpus.at(ordinal) : -1;
  }

  [[nodiscard]] int gpu_of_context(Word context) const {
    const Word* ordinal = find_in(self_->contexts, context != 0 ? context : self_->latest_context);
    return gpu_numbered(ordinal != nullptr ? *ordinal : 0);
  }

  // Whether the process ever exports the allocation that it has just made.
  bool is_next_exported() {
    const std::vector<bool>& flags = logs_[moment_.first].is_exported;
    return call_.result == 0 && self_->allocations++ < flags.size() && flags[self_->allocations - 1];
  }

  void bind(const Object& object) {
    if (call_.result != 0) return;
    const Word address = fields().object;
    if (const Within place = within(self_->memory, address); place.object != nullptr)
      self_->memory.erase(address - place.offset);
    self_->memory.erase(self_->memory.lower_bound(address),
                        self_->memory.lower_bound(std::max(address, address + object.creation.size)));
    self_->memory[address] = object;
  }

  // Memory from a GPU's own pool is played as cudaMalloc's, unless an import shows which pool it was from.
  void allocate() {
    if (call_.kind == Kind::allocate_host) return bind({.creation = call_, .is_pinned = true});
    Object memory{.creation = call_, .is_shared = is_next_exported()};
    if (Object* pool = call_.kind == Kind::allocate_async ? find_in(self_->pools, fields().other) : nullptr) {
      memory.creation.pool = id_of(*pool);
      memory.creation.place = pool->creation.place;
    }
    if (call_.kind == Kind::allocate_async && memory.is_shared) use_stream(memory.creation);
    if (memory.is_shared || is_wanted()) memory.creation.id = store(memory.creation);
    bind(memory);
  }

  void use_pointer() {
    const auto [memory, offset] = within(self_->memory, fields().object);
    if (memory == nullptr) return;
    const bool ends = call_.is_release() && call_.result == 0;
    if (!memory->is_pinned && (memory->creation.id != 0 || !ends) && (memory->references > 0 || is_wanted())) {
      call_.object = id_of(*memory);
      call_.offset = offset;
      if (call_.kind == Kind::free_async) use_stream(call_);
      note_export(store(call_));
    }
    if (!ends || offset != 0) return;
    memory->references = std::max(memory->references - 1, 0);
    if (memory->creation.id == 0) self_->memory.erase(fields().object);
  }

  void create(std::map<Word, Object>& objects) {
    const bool has_place = call_.kind == Kind::create_pool || call_.kind == Kind::create_physical;
    if (has_place) call_.place = gpu_numbered(fields().gpu);
    // Neither needs a context.
    if (has_place && self_->contexts.empty()) call_.gpu = call_.place;
    call_.value = static_cast<int>(has_place ? fields().type : fields().flags);
    Object made{.creation = call_, .is_shared = call_.kind == Kind::create_physical && is_next_exported()};
    const bool can_wait = call_.kind == Kind::create_stream ||
                          (call_.kind == Kind::create_event && (call_.value & interprocess_event) == 0);
    if (!can_wait || is_wanted()) made.creation.id = store(call_);
    if (call_.result == 0) objects[fields().object] = made;
  }

  void import(std::map<Word, Object>& objects) {
    const Id* exported = fields().key == 0 ? nullptr : find_in(exports_, fields().key);
    Object* pool = call_.kind == Kind::import_pointer ? find_in(self_->pools, fields().other) : nullptr;
    if (exported == nullptr || !is_import_of(job.at(*exported).kind) ||
        (call_.kind == Kind::import_pointer && pool == nullptr)) {
      if (call_.result == 0) objects.erase(fields().object);
      return omit(Omission::unknown_object);
    }
    JobCall& origin = job.calls.at(static_cast<std::size_t>(job.at(*exported).root) - 1);
    call_.other = *exported;
    call_.size = origin.size;
    call_.place = origin.place;
    call_.value = static_cast<int>(call_.kind == Kind::open ? fields().flags : fields().type);
    if (pool != nullptr) call_.pool = id_of(*pool);
    if (call_.pool != 0 && origin.pool == 0 && job.at(call_.pool).root < origin.id)
      origin.pool = job.at(call_.pool).root;
    Object* earlier = call_.kind == Kind::open && call_.result == 0 ? find_in(objects, fields().object) : nullptr;
    if (earlier != nullptr && earlier->references > 0 && earlier->creation.id != 0 &&
        earlier->creation.kind == Kind::open && job.at(earlier->creation.id).root == origin.id) {
      ++earlier->references;
      call_.object = earlier->creation.id;
      call_.other = earlier->creation.other;
      return void(store(call_));
    }
    Object made{.creation = call_, .is_shared = true};
    made.creation.id = store(call_);
    if (&objects == &self_->memory) return bind(made);
    if (call_.result == 0) objects[fields().object] = made;
  }

  [[nodiscard]] bool is_import_of(Kind exported) const {
    // Each kind of import follows its kind of export.
    return static_cast<int>(call_.kind) == static_cast<int>(exported) + 1;
  }

  void use(std::map<Word, Object>& objects) {
    Object* object = find_in(objects, fields().object);
    if (object == nullptr) return call_.kind == Kind::grant_pool ? omit(Omission::unknown_object) : void();
    if (call_.is_release() && call_.result == 0 && --object->references > 0) return;
    if (call_.is_release() && object->creation.id == 0) return void(objects.erase(fields().object));
    call_.object = id_of(*object);
    call_.value = static_cast<int>(fields().type);
    call_.kind == Kind::grant_pool ? store_grants() : note_export(store(call_));
  }

  void note_export(Id id) {
    if (id != 0 && call_.result == 0 && fields().key != 0) exports_[fields().key] = id;
  }

  void store_grants() {
    for (std::size_t at = 0; at + 1 < record_->list.size(); at += 2) {
      call_.place = gpu_numbered(record_->list[at]);
      call_.value = static_cast<int>(record_->list[at + 1] & 3U);
      store(call_);
    }
  }

  void map() {
    const auto [reservation, offset] = within(self_->reservations, fields().object);
    Object* physical = find_in(self_->physicals, fields().other);
    if (reservation == nullptr || physical == nullptr || physical->creation.id == 0)
      return omit(Omission::unknown_object);
    call_.object = id_of(*reservation);
    call_.offset = offset;
    call_.other = physical->creation.id;
    call_.other_offset = bytes(fields().offset);
    call_.place = physical->creation.place;
    Object mapping{.creation = call_, .is_shared = physical->is_shared};
    mapping.creation.id = store(call_);
    bind(mapping);
  }

  void use_mappings() {
    const Word end = fields().object + bytes(fields().size);
    for (auto next = self_->memory.lower_bound(fields().object); next != self_->memory.end() && next->first < end;
         ++next) {
      Object& mapping = next->second;
      if (mapping.creation.kind != Kind::map || (mapping.references == 0 && !is_wanted())) continue;
      call_.object = mapping.creation.id;
      call_.size = std::min(mapping.creation.size, bytes(end - next->first));
      call_.kind == Kind::grant ? store_grants() : void(store(call_));
      if (call_.kind == Kind::unmap && call_.result == 0) mapping.references = 0;
    }
  }

  void queue() {
    if (const Object* stream = find_in(self_->streams, fields().stream)) call_.gpu = call_.place = stream->creation.gpu;
    const auto list = record_->list;
    switch (call_.kind) {
      case Kind::copy_batch:
        call_.kind = Kind::copy;
        for (std::size_t at = 0; at + 2 < list.size(); at += 3) {
          if (transfer(list[at], list[at + 1], bytes(list[at + 2]))) omit(Omission::copy_form);
        }
        return;
      case Kind::copy:
      case Kind::blocking_copy:
      case Kind::memset: return transfer_rows();
      case Kind::launch: return launch();
      case Kind::graph_launch: return omit(Omission::graph);
      case Kind::write_value:
      case Kind::wait_value:
      case Kind::value_batch: return omit(Omission::flag);
      case Kind::query_stream: call_.kind = Kind::wait_for_stream; [[fallthrough]];
      case Kind::wait_for_stream:
      case Kind::wait_for_gpu: return store_work(call_, nullptr, nullptr);
      case Kind::record:
      case Kind::stream_wait:
      case Kind::wait_for_event:
      case Kind::query_event:
        if (Object* event = find_in(self_->events, fields().object)) store_work(call_, event, nullptr);
        return;
      default: return;
    }
  }

  void transfer_rows() {
    const Word rows = std::max<Word>(fields().count, 1);
    const Word dense = (rows - 1) * fields().size;
    const bool is_whole = fields().object_span == dense && (call_.kind == Kind::memset || fields().other_span == dense);
    const bool is_played =
        transfer(fields().object, fields().other, is_whole ? bytes(dense + fields().size) : call_.size);
    if (is_played &&
        (rows > 1 || function().find("2D") != std::string::npos || function().find("3D") != std::string::npos))
      omit(Omission::copy_form);
    if (!is_played || is_whole || rows == 1) return;
    transfer(fields().object + fields().object_span, fields().other + fields().other_span, call_.size);
    omit(Omission::rows);
  }

  // Gives whether it bears on sharing. It may run on from one mapping into the next.
  bool transfer(Word to, Word from, Bytes size) {
    const bool is_peer_call = function().find("Peer") != std::string::npos;
    bool is_played = false;
    for (Bytes done = 0; done < size;) {
      const Within destination = on_gpu(to + done);
      const Within source = call_.kind == Kind::memset ? Within{} : on_gpu(from + done);
      JobCall part = call_;
      part.size = size - done;
      for (const Within end : {destination, source}) {
        if (end.object != nullptr && end.object->creation.kind == Kind::map)
          part.size = std::min(part.size, end.room());
      }
      const bool has_both = destination.object != nullptr && source.object != nullptr;
      const Object* host = source.object == nullptr ? within(self_->memory, from).object : nullptr;
      const bool is_from_pinned = call_.kind == Kind::copy && host != nullptr && host->is_pinned;
      part.value = is_peer_call && has_both ? peer_call : is_from_pinned ? from_pinned_memory : plain_copy;
      part.offset = destination.offset;
      part.other_offset = source.offset;
      done += part.size;
      const bool is_with_gpus = has_both || call_.kind == Kind::memset;
      if (!is_shared(destination, is_with_gpus) && !is_shared(source, is_with_gpus)) continue;
      store_work(part, destination.object, source.object);
      is_played = true;
    }
    return is_played;
  }

  void launch() {
    if (record_->list.empty() && fields().flags == 0) omit(Omission::unknown_kernel);
    const auto [entry, is_new] = self_->kernels.try_emplace(fields().object);
    if (is_new) entry->second = traits_of_kernel(logs_[moment_.first].name(fields().object));
    const KernelTraits& kernel = entry->second;
    std::set<Word> seen;
    for (const Word& word : record_->list) {
      const auto pointer = std::bit_cast<capture::KernelPointer>(word);
      const Within place = on_gpu(pointer.address);
      if (pointer.is_loose || !is_shared(place, true) || !seen.insert(Word{pointer.address}).second) continue;
      // PyTorch's elementwise kernels write through their first pointer alone.
      const bool writes =
          kernel.is_elementwise ? &word == record_->list.data() : !kernel.only_reads_through(pointer.parameter);
      call_.value = writes ? 1 : 0;
      call_.offset = place.offset;
      call_.size = std::min(place.room(), bytes_of_a_kernel);
      store_work(call_, place.object, nullptr);
    }
  }

  // With another process, or with another GPU.
  [[nodiscard]] bool is_shared(Within place, bool is_with_gpus) const {
    return place.object != nullptr &&
           (place.object->is_shared || (is_with_gpus && place.object->creation.place != call_.gpu));
  }

  // An address that has been given up may be the host's by now.
  Within on_gpu(Word address) {
    const Within place = within(self_->memory, address);
    const bool counts =
        place.object != nullptr && !place.object->is_pinned && (place.object->references > 0 || is_wanted());
    return counts ? place : Within{};
  }

  static Within within(std::map<Word, Object>& ranges, Word address) {
    const auto after = ranges.upper_bound(address);
    if (after == ranges.begin()) return {};
    auto& [start, object] = *std::prev(after);
    return address - start < static_cast<Word>(object.creation.size)
               ? Within{&object, static_cast<Bytes>(address - start)}
               : Within{};
  }

  void use_stream(JobCall& call) {
    if (fields().stream == capture::per_thread_stream) call.stream = rules::per_thread_stream;
    if (fields().stream <= capture::per_thread_stream) return;
    // One that came from a call that is not traced is taken to be blocking.
    const JobCall blocking{.kind = Kind::create_stream, .process = call.process, .gpu = call.gpu};
    Object& stream = self_->streams.try_emplace(fields().stream, Object{blocking}).first->second;
    call.stream = id_of(stream);
    call.gpu = stream.creation.gpu;
  }

  void store_work(JobCall call, Object* object, Object* other) {
    const auto shape_of = [&](const Object* one) {
      return one == nullptr          ? 0
             : one->creation.id != 0 ? job.at(one->creation.id).shapes[0]
                                     : shaped(one->creation).shapes[0];
    };
    const std::array<Word, 4> parts{shaped(call).shapes[0], shape_of(object), shape_of(other), fields().stream};
    call.shapes[0] = capture::hash_of(parts);
    const bool is_of_shared_event = call.only_orders() && object != nullptr && object->creation.id != 0 &&
                                    (object->is_shared || (object->creation.value & interprocess_event) != 0);
    if (!folder_.keeps(call, is_of_shared_event) && !is_wanted()) {
      job.repeats_left_out += call.moves_data() ? 1 : 0;
      return;
    }
    call.object = object != nullptr ? id_of(*object) : 0;
    call.other = other != nullptr ? id_of(*other) : 0;
    if ((object != nullptr && call.object == 0) || (other != nullptr && call.other == 0))
      return omit(Omission::unknown_object);
    use_stream(call);
    store(call);
  }

  [[nodiscard]] JobCall shaped(JobCall call) const {
    const auto word = [](auto number) { return static_cast<Word>(number); };
    for (const std::size_t is_rough : {0, 1}) {
      Word shape =
          capture::hash_of(std::array{word(call.kind), word(call.process), word(call.gpu), word(call.place),
                                      word(call.value), word(std::min(call.stream, 0)), word(call.is_by_driver)});
      for (const Id input : call.inputs())
        shape = capture::hash_of(std::array{input == 0 ? 0 : job.at(input).shapes.at(is_rough)}, shape);
      const std::array exact{word(call.size), word(call.offset), word(call.other_offset)};
      const std::array rough{magnitude_of(call.size), alignment_of(call.offset), alignment_of(call.other_offset)};
      call.shapes.at(is_rough) = capture::hash_of(is_rough == 0 ? exact : rough, shape);
    }
    return call;
  }

  Id id_of(Object& object) {
    if (object.creation.id == 0) object.creation.id = append(object.creation);
    return object.creation.id;
  }

  Id store(const JobCall& call) {
    const Id id = append(call);
    if (id != 0 && is_wanted()) job.wanted[moment_].push_back(id);
    return id;
  }

  // Gives 0 if it cannot be played.
  Id append(JobCall call) {
    job.is_cut |= job.calls.size() == most_job_calls;
    using enum Kind;
    const bool needs_object =
        call.is_release() || contains(std::array{export_memory, export_pointer, export_pool, export_physical,
                                                 export_event, Kind::map, grant, grant_pool},
                                      call.kind);
    const bool lacks_input = (needs_object && call.object == 0) || (call.kind == import_pointer && call.pool == 0);
    if (call.gpu < 0 || call.place < 0 || call.stream == 0 || lacks_input || job.is_cut) {
      omit(Omission::unknown_object);
      return 0;
    }
    call.id = static_cast<Id>(job.calls.size()) + 1;
    const Id origin = call.is_import() || call.kind == Kind::map ? call.other : call.object;
    call.root = origin != 0 ? job.at(origin).root : call.id;
    return job.calls.emplace_back(shaped(call)).id;
  }

  void omit(Omission what) { ++job.omissions[what]; }
  [[nodiscard]] bool is_wanted() const { return wanted_.contains(moment_); }
  [[nodiscard]] const std::string& function() const { return logs_[moment_.first].name(record_->head.function); }
  [[nodiscard]] const capture::Fields& fields() const { return record_->fields; }
  // No size overflows, whatever a log says.
  static Bytes bytes(Word size) { return static_cast<Bytes>(std::min(size, Word{1} << 48U)); }

  const std::vector<Log>& logs_;
  const std::set<Moment>& wanted_;
  LoopFolder folder_{{}};
  std::map<std::size_t, Holdings> processes_;
  std::unordered_map<Word, Id> exports_;

  Moment moment_;
  Holdings* self_ = nullptr;
  const Record* record_ = nullptr;
  JobCall call_;
};

}  // namespace

TracedJob read_job(std::vector<Log>& logs, const std::set<Moment>& wanted) {
  std::map<Word, std::size_t> calls;  // by host
  for (const Log& log : logs) calls[log.identity.clock] += log.calls;
  const auto busiest = std::ranges::max_element(calls, {}, [](const auto& entry) { return entry.second; });
  std::vector<std::size_t> host;
  for (std::size_t index = 0; index < logs.size(); ++index) {
    const Word clock = wanted.empty() ? busiest->first : logs.at(wanted.begin()->first).identity.clock;
    if (logs[index].identity.clock == clock && logs[index].calls > 0) host.push_back(index);
  }
  JobReader reader{logs, wanted};
  merge_logs(logs, host, reader);
  reader.job.omissions[Omission::other_host] =
      static_cast<std::size_t>(std::ranges::count_if(logs, &Log::calls)) - host.size();
  return std::move(reader.job);
}

}  // namespace cts::trace
