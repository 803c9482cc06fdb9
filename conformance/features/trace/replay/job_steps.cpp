#include "features/trace/replay/job_steps.hpp"

#include "base/text.hpp"
#include "calls/constants.hpp"
#include "rules/state.hpp"

namespace cts::trace {
namespace {

using script::Address;
using script::constant;
using script::Helper;
using script::Number;
using script::Type;
using script::Value;

// Long enough for another process to open what it needs, wait and read.
constexpr int delay_milliseconds = 100;
constexpr double seconds_for_a_query = 30;

script::Variable made_by(Type type, Id call) { return {type, 2 * static_cast<std::uint64_t>(call)}; }
Value value_of(Type type, Id call) { return {made_by(type, call)}; }

Number event_flags(int flags) {
  Number number{flags & 7};
  for (const auto& [bit, name] :
       {std::pair{4, "cudaEventInterprocess"}, {2, "cudaEventDisableTiming"}, {1, "cudaEventBlockingSync"}}) {
    if ((flags & bit) != 0) number.names.emplace_back(name);
  }
  return number;
}

}  // namespace

script::Data counting_data(Id origin, int phase) {
  const script::Data data{static_cast<std::uint64_t>(origin)};
  return {data.pattern, phase - data.seed() % rules::counting_period};
}

JobSteps::JobSteps(const std::vector<JobCall>& planned) {
  std::map<Id, Id> makers;
  for (const JobCall& call : planned) {
    makers[call.id] = call.process;
    if (call.is_import()) last_imports_[call.other] = awaited_until_[makers[call.other]] = call.id;
  }
}

bool JobSteps::is_awaited(Id process, Id now) const {
  return awaited_until_.contains(process) && awaited_until_.at(process) > now;
}

void JobSteps::add(const JobCall& call, script::Data data) {
  call_ = calls_[call.id] = call;
  if (call.kind != process_exit) select_gpu();
  first_steps_[call.id] = steps_.size();
  if (call.moves_data()) return transfer(data);
  using enum Kind;
  if (contains(
          std::array{create_pool, export_pool, import_pool, grant_pool, destroy_pool, export_pointer, import_pointer},
          call.kind))
    return use_pool();
  if (contains(std::array{create_physical, export_physical, import_physical, release_physical, reserve, free_addresses,
                          map, unmap, grant},
               call.kind))
    return use_vmm();
  call.only_orders() || call.kind >= create_stream || call.kind == destroy_event ? order() : use_memory();
}

std::string JobSteps::ipc_function(const std::string& name) const {
  return (call_.is_by_driver ? "cuIpc" : "cudaIpc") + name;
}

void JobSteps::use_memory() {
  const Type type = call_.is_by_driver ? Type::device_address : Type::pointer;
  const Number lazy = call_.is_by_driver ? script::driver_lazy_peer_access : script::lazy_peer_access;
  const auto object = [&] { return pointer(call_.object, call_.offset, type); };
  switch (call_.kind) {
    case Kind::allocate: return make("cudaMalloc", {out(Type::pointer), Number{call_.size}});
    case Kind::allocate_async:
      if (call_.pool == 0) {
        const script::Variable pool = spare(Type::pool);
        make("cudaDeviceGetDefaultMemPool", {Address{pool, true}, Number{call_.gpu}});
        return make("cudaMallocFromPoolAsync", {out(Type::pointer), Number{call_.size}, Value{pool}, stream_of(call_)});
      }
      return make("cudaMallocFromPoolAsync",
                  {out(Type::pointer), Number{call_.size}, value_of(Type::pool, call_.pool), stream_of(call_)});
    case Kind::free_async: return make("cudaFreeAsync", {object(), stream_of(call_)});
    case Kind::close: return make(ipc_function("CloseMemHandle"), {object()});
    case Kind::export_memory: return make(ipc_function("GetMemHandle"), {out(Type::memory_handle), object()});
    case Kind::open:
      importers_.insert(call_.process);
      return make(ipc_function("OpenMemHandle"), {out(type), value_of(Type::memory_handle, call_.other),
                                                  call_.value == 1 ? lazy : Number{call_.value}});
    case Kind::enable_peer:
      make("cudaDeviceEnablePeerAccess", {Number{call_.place}, Number{call_.value}});
      // An open may have enabled it already.
      if (importers_.contains(call_.process)) last_call().purpose = CallPurpose::other;
      return;
    case process_exit: last_call_ = steps_.size(); return help(Helper::exit, {Number{0}});
    default: return make("cudaFree", {object()});
  }
}

void JobSteps::use_pool() {
  const Value pool = value_of(Type::pool, call_.object);
  switch (call_.kind) {
    case Kind::create_pool:
      return make(
          "cudaMemPoolCreate",
          {out(Type::pool), define(Type::pool_properties, script::pool_properties(call_.place, call_.value != 0))});
    case Kind::export_pool:
      return make("cudaMemPoolExportToShareableHandle",
                  {out(Type::descriptor), pool, script::pool_descriptor, Number{0}});
    case Kind::import_pool:
      return import_descriptor("cudaMemPoolImportFromShareableHandle", Type::pool,
                               {script::pool_descriptor, Number{0}});
    case Kind::grant_pool:
      return make("cudaMemPoolSetAccess",
                  {pool, define(Type::pool_access, script::pool_grant(call_.place, call_.value)), Number{1}});
    case Kind::export_pointer:
      return make("cudaMemPoolExportPointer", {out(Type::pointer_export), pointer(call_.object, call_.offset)});
    case Kind::import_pointer:
      return make("cudaMemPoolImportPointer", {out(Type::pointer), value_of(Type::pool, call_.pool),
                                               Address{made_by(Type::pointer_export, call_.other)}});
    default: return make("cudaMemPoolDestroy", {pool});
  }
}

void JobSteps::use_vmm() {
  const Number zero{0};
  const Number size{call_.size};
  const auto mapping = [&] { return pointer(call_.object, 0, Type::device_address); };
  switch (call_.kind) {
    case Kind::create_physical:
      return make("cuMemCreate",
                  {out(Type::allocation), size,
                   define(Type::vmm_properties, script::vmm_properties(call_.place, call_.value != 0)), zero});
    case Kind::export_physical:
      return make("cuMemExportToShareableHandle",
                  {out(Type::descriptor), value_of(Type::allocation, call_.object), script::vmm_descriptor, zero});
    case Kind::import_physical:
      return import_descriptor("cuMemImportFromShareableHandle", Type::allocation, {script::vmm_descriptor});
    case Kind::release_physical: return make("cuMemRelease", {value_of(Type::allocation, call_.object)});
    case Kind::reserve: return make("cuMemAddressReserve", {out(Type::device_address), size, zero, zero, zero});
    case Kind::free_addresses:
      return make("cuMemAddressFree", {value_of(Type::device_address, call_.object), Number{at(call_.object).size}});
    case Kind::map:
      return make("cuMemMap", {pointer(call_.id, 0, Type::device_address), size, Number{call_.other_offset},
                               value_of(Type::allocation, call_.other), zero});
    case Kind::unmap: return make("cuMemUnmap", {mapping(), size});
    default:
      return make("cuMemSetAccess",
                  {mapping(), size, define(Type::vmm_access, script::vmm_grant(call_.place, call_.value)), Number{1}});
  }
}

void JobSteps::order() {
  const Value event = value_of(Type::event, call_.object);
  switch (call_.kind) {
    case Kind::create_stream:
      return make("cudaStreamCreateWithFlags", {out(Type::stream), script::stream_flags(call_.value & 1)});
    case Kind::create_event: return make("cudaEventCreateWithFlags", {out(Type::event), event_flags(call_.value)});
    case Kind::export_event: return make(ipc_function("GetEventHandle"), {out(Type::event_handle), event});
    case Kind::open_event:
      make(ipc_function("OpenEventHandle"), {out(Type::event), value_of(Type::event_handle, call_.other)});
      last_call().purpose = CallPurpose::examined;
      return check_result("event_opens", "event.either_process");
    case Kind::destroy_event: return make("cudaEventDestroy", {event});
    case Kind::record: return make("cudaEventRecord", {event, stream_of(call_)});
    case Kind::stream_wait: return make("cudaStreamWaitEvent", {stream_of(call_), event, Number{0}});
    case Kind::wait_for_event: return make("cudaEventSynchronize", {event});
    case Kind::wait_for_stream: return make("cudaStreamSynchronize", {stream_of(call_)});
    case Kind::wait_for_gpu: return make("cudaDeviceSynchronize", {});
    default: break;
  }
  make("cudaEventQuery", {event});
  last_call().purpose = CallPurpose::polled;
  last_call().patience = seconds_for_a_query;
  check_result("event_completes", "event.query");
}

// A job that shares only events has no bytes to compare.
void JobSteps::check_result(std::string name, std::string claim) {
  last_call().result = spare(gives_driver_result(last_call()) ? Type::driver_result : Type::runtime_result);
  const script::Condition succeeds{Value{*last_call().result}, *last_call().returned};
  steps_.push_back({role(call_.process), script::Check{.name = std::move(name),
                                                       .wanted = last_call().returned->names.at(0),
                                                       .seen = last_call().returned->names.at(0),
                                                       .as_seen = succeeds,
                                                       .claim = std::move(claim)}});
}

void JobSteps::transfer(script::Data data) {
  const Number size{call_.size};
  if (call_.kind == Kind::memset)
    return make("cudaMemsetAsync", {pointer(call_.object, call_.offset), Number{data.seed()}, size, stream_of(call_)});
  if (call_.kind != Kind::launch) return copy(data);
  if (call_.other == 0)
    return make(name_of(Helper::fill_by_kernel), {pointer(call_.object, call_.offset), size, data, stream_of(call_)});
  make(name_of(Helper::copy_by_kernel),
       {pointer(call_.object, call_.offset), pointer(call_.other, call_.other_offset), size, stream_of(call_)});
}

void JobSteps::copy(script::Data data) {
  const Number size{call_.size};
  const bool is_blocking = call_.kind == Kind::blocking_copy && call_.stream == rules::legacy_stream;
  const auto make_copy = [&](const std::string& function, Arguments arguments) {
    if (!is_blocking) arguments.push_back(stream_of(call_));
    make(is_blocking ? function : function + "Async", std::move(arguments));
  };
  if (call_.object == 0) {
    const script::Variable host = spare(Type::pointer);
    help(Helper::malloc, {size}, host);
    return make_copy("cudaMemcpy",
                     {Value{host}, pointer(call_.other, call_.other_offset), size, script::any_direction});
  }
  const Value to = pointer(call_.object, call_.offset);
  if (call_.other == 0 && call_.value != from_pinned_memory)
    return make(name_of(Helper::fill_from_host), {to, size, data, stream_of(call_)});
  const Value from =
      call_.other == 0 ? pinned_source(data.seed() % rules::counting_period) : pointer(call_.other, call_.other_offset);
  if (call_.value != peer_call) return make_copy("cudaMemcpy", {to, from, size, script::any_direction});
  make_copy("cudaMemcpyPeer", {to, Number{at(call_.object).place}, from, Number{at(call_.other).place}, size});
}

// It is never written again, and each copy starts at the byte that gives it its own data.
Value JobSteps::pinned_source(Bytes phase) {
  auto& [memory, size] = pinned_[call_.process];
  if (size < call_.size + rules::counting_period) {
    size = std::max(2 * size, call_.size + rules::counting_period);
    memory = spare(Type::pointer);
    make("cudaHostAlloc", {Address{memory, true}, Number{size}, constant(1, "cudaHostAllocPortable")});
    help(Helper::fill_on_host, {Value{memory}, Number{size}, script::Data{}});
  }
  return {memory, phase};
}

void JobSteps::import_descriptor(const char* function, Type type, Arguments rest) {
  const Id exporter = at(call_.other).process;
  const Value exported = value_of(Type::descriptor, call_.other);
  const script::Variable received = spare(Type::descriptor);
  help(Helper::send_descriptor, {exported, out(Type::channel)}, {}, exporter);
  if (last_imports_[call_.other] == call_.id) help(Helper::close, {exported}, {}, exporter);
  help(Helper::receive_descriptor, {value_of(Type::channel, call_.id)}, received);
  rest.insert(rest.begin(), {out(type), Value{received, 0, Type::pointer}});
  make(function, std::move(rest));
  help(Helper::close, {Value{received}});
}

void JobSteps::add_comparison(const JobCall& read, script::Data wanted, script::Check check) {
  call_ = read;
  select_gpu();
  const script::Variable wrong = spare(Type::size);
  help(Helper::wrong_bytes, {pointer(read.other, read.other_offset), Number{read.size}, wanted}, wrong);
  check.wanted = check.seen = "every byte right";
  check.as_seen = {Value{wrong}, Number{0}};
  steps_.push_back({role(read.process), std::move(check)});
}

void JobSteps::delay(Id call) { delays_[first_steps_.at(call)] = call; }

script::Script JobSteps::script(bool ends_at_call) const {
  script::Script script;
  const auto selection = [](int gpu) { return script::Call{"cudaSetDevice", {Number{gpu}}, CallPurpose::required}; };
  // Creating a context, or loading a kernel, would outlast a delay.
  for (const Id process : processes_) {
    script.processes.push_back({role(process)});
    for (const auto& [owner, gpu] : std::vector(contexts_.rbegin(), contexts_.rend())) {
      if (owner != process) continue;
      script.steps.push_back({role(process), selection(gpu)});
      script.steps.push_back({role(process), helper_call(Helper::load_kernels, {})});
    }
  }
  for (std::size_t index = 0; index < (ends_at_call && !steps_.empty() ? last_call_ + 1 : steps_.size()); ++index) {
    if (const Id* call = rules::find_in(delays_, index)) {
      script.steps.push_back(
          {steps_[index].role,
           helper_call(Helper::delay, {Number{delay_milliseconds}, stream_of(at(*call))}, CallPurpose::required)});
    }
    script.steps.push_back(steps_[index]);
  }
  return script;
}

// The opening steps leave a process on the GPU that it uses first.
void JobSteps::select_gpu() {
  add_once(processes_, call_.process);
  add_once(contexts_, {call_.process, call_.gpu});
  int& current = current_gpus_.try_emplace(call_.process, call_.gpu).first->second;
  if (std::exchange(current, call_.gpu) != call_.gpu) make("cudaSetDevice", {Number{call_.gpu}});
}

void JobSteps::make(std::string function, Arguments arguments) {
  last_call_ = steps_.size();
  script::Call call{std::move(function), std::move(arguments), CallPurpose::required};
  call.returned = constant(0, gives_driver_result(call) ? "CUDA_SUCCESS" : "cudaSuccess");
  steps_.push_back({role(call_.process), std::move(call)});
}

void JobSteps::help(Helper helper, Arguments arguments, std::optional<script::Variable> result, Id process) {
  script::Call call = helper_call(helper, std::move(arguments));
  call.result = result;
  steps_.push_back({role(process != 0 ? process : call_.process), std::move(call)});
}

Address JobSteps::define(Type type, std::vector<script::Member> members) {
  steps_.push_back({role(call_.process), script::Definition{made_by(type, call_.id), std::move(members)}});
  return {made_by(type, call_.id)};
}

script::Variable JobSteps::spare(Type type) { return {type, 2 * ++spares_ + 1}; }

Value JobSteps::pointer(Id id, Bytes offset, Type type) const {
  const JobCall& made = at(id);
  const Type own = made.kind == Kind::map || made.is_by_driver ? Type::device_address : Type::pointer;
  const Value value =
      made.kind == Kind::map ? Value{made_by(own, made.object), made.offset + offset} : Value{made_by(own, id), offset};
  return {value.variable, value.offset, own == type ? std::nullopt : std::optional{type}};
}

script::Argument JobSteps::stream_of(const JobCall& call) const {
  if (call.stream == rules::legacy_stream) return script::null_pointer();
  if (call.stream == rules::per_thread_stream) return script::per_thread_stream;
  return value_of(Type::stream, call.stream);
}

Address JobSteps::out(Type type) const { return {made_by(type, call_.id), true}; }

std::string JobSteps::role(Id process) const {
  return fmt::format("p{}", std::ranges::find(processes_, process) - processes_.begin() + 1);
}

}  // namespace cts::trace
