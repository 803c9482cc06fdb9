// The library that CUDA_INJECTION64_PATH names. The driver loads it in cuInit, so it is in every process that starts
// CUDA, however that is linked.
//
// The log has the driver's calls, which have the context and the stream that were really used. One that the runtime
// makes gets the name of the runtime's call.
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <link.h>
#include <unistd.h>

#include <utility>

#include "capture/cupti/kernel_pointers.hpp"

namespace cts::capture {
namespace {

struct Callback {
  const Function* function = nullptr;
  std::string name{};
  bool has_per_thread_stream = false;
  std::size_t kernel_at = 0;  // in a launch's arguments, as are the kernel's own
  std::size_t kernel_arguments_at = 0;
};

struct Subscription {
  CUpti_SubscriberHandle handle = nullptr;
  pid_t pid = getpid();
  std::map<CUpti_CallbackDomain, std::vector<Callback>> callbacks;
  std::pair<CUpti_CallbackDomain, CUpti_CallbackId> some_callback{};
  KernelPointers kernels;
  std::once_flag gpus_are_logged;
};

Subscription* subscription = nullptr;  // never destroyed

// It has no destructor, since a thread's destructors may call CUDA.
struct Thread {
  const char* runtime_call = nullptr;
  const char* driver_call = nullptr;
  int driver_calls = 0;  // that are under way
  bool has_reached_driver = false;
  Call* failed = nullptr;  // which the runtime may yet try again
};
thread_local Thread this_thread;

void log_gpus() {
  int count = 0;
  driver_function<decltype(cuDeviceGetCount)>("cuDeviceGetCount")(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUuuid uuid{};
    driver_function<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid_v2")(&uuid, ordinal);
    Capture::of_this_process().add_gpu(ordinal, &uuid);
  }
}

Call call_of(const Callback& callback, const CUpti_CallbackData& data) {
  return {callback.function, this_thread.runtime_call != nullptr ? this_thread.runtime_call : callback.name.c_str(),
          static_cast<const std::byte*>(data.functionParams), callback.has_per_thread_stream,
          Entry{.fields = {.context = reinterpret_cast<Word>(data.context)}}};
}

// The runtime learns from a failure that a thread has no context yet, and then tries again. So a failure counts only
// if it is the last call, and then with the result that the program got.
void end_failed_call(int result) {
  if (const std::unique_ptr<Call> call{std::exchange(this_thread.failed, nullptr)})
    Capture::of_this_process().end(*call, result == 0 ? no_effect : result);
}

// A call is logged here only if no driver's call was seen: in a forked child, or if the runtime used one that is newer
// than this CUPTI.
void on_runtime_call(const Callback& callback, const CUpti_CallbackData& data) {
  if (data.callbackSite == CUPTI_API_ENTER) {
    this_thread = {callback.name.c_str()};
    return;
  }
  const int result = *static_cast<const int*>(data.functionReturnValue);
  end_failed_call(result);
  if (!this_thread.has_reached_driver) {
    Call call = call_of(callback, data);
    Capture::of_this_process().begin(call);
    Capture::read_outputs(call, result);
    Capture::of_this_process().end(call, result);
  }
  this_thread = {};
}

void add_what_was_mapped(Kind kind, Fields& fields) {
  using enum Kind;
  if (kind == open || kind == import_pointer) {
    static auto* const range_of = driver_function<decltype(cuMemGetAddressRange)>("cuMemGetAddressRange_v2");
    CUdeviceptr start = 0;
    range_of(&start, &fields.size, fields.object);
  } else if (kind != reserve && (kind < allocate || kind > allocate_async)) {
    return;
  }
  subscription->kernels.add_range(fields.object, fields.size);
}

void on_driver_call(const Callback& callback, const CUpti_CallbackData& data) {
  Capture& capture = Capture::of_this_process();
  const Kind kind = callback.function->kind;
  if (data.callbackSite == CUPTI_API_ENTER) {
    *data.correlationData = 0;
    if (kind == Kind::wait_for_gpu && this_thread.driver_calls > 0) return;
    std::call_once(subscription->gpus_are_logged, log_gpus);
    if (kind != Kind::other_call) end_failed_call(0);
    auto call = std::make_unique<Call>(call_of(callback, data));
    if (kind == Kind::launch) {
      const auto* const words = static_cast<void* const*>(data.functionParams);
      subscription->kernels.add_to(call->entry, static_cast<CUfunction>(words[callback.kernel_at]), data.symbolName,
                                   static_cast<void**>(words[callback.kernel_arguments_at]));
    }
    capture.begin(*call);
    this_thread.driver_call = call->name;
    ++this_thread.driver_calls;
    this_thread.has_reached_driver |= kind != Kind::other_call;
    *data.correlationData = reinterpret_cast<Word>(call.release());
    return;
  }
  if (this_thread.driver_calls == 0 || *data.correlationData == 0) return;  // Its beginning was not logged.
  if (--this_thread.driver_calls == 0) this_thread.driver_call = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUPTI keeps a number from the beginning of a call to its end.
  std::unique_ptr<Call> call{reinterpret_cast<Call*>(*data.correlationData)};
  const int result = *static_cast<const int*>(data.functionReturnValue);
  if (call->entry.fields.context == 0) call->entry.fields.context = reinterpret_cast<Word>(data.context);
  Capture::read_outputs(*call, result);
  if (result == 0) add_what_was_mapped(kind, call->entry.fields);
  if (result == 0 || this_thread.runtime_call == nullptr) return capture.end(*call, result);
  if (kind == Kind::other_call) return;
  end_failed_call(0);
  this_thread.failed = call.release();
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id != CUPTI_CBID_RESOURCE_CONTEXT_CREATED) subscription->kernels.forget_kernels();
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) return;
  std::uint32_t ordinal = 0;
  cuptiGetDeviceId(data.context, &ordinal);
  Capture::of_this_process().add_context(
      id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED ? Kind::context_created : Kind::context_destroyed,
      reinterpret_cast<Word>(data.context), static_cast<int>(ordinal),
      this_thread.runtime_call != nullptr  ? this_thread.runtime_call
      : this_thread.driver_call != nullptr ? this_thread.driver_call
                                           : "a CUDA call");
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  observe([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    const Callback& callback = subscription->callbacks[domain][id];
    // From CUDA 13, cudaDeviceSynchronize makes a call that CUPTI 12 lacks. It stands for that, so that a hang shows.
    const bool is_drivers = domain == CUPTI_CB_DOMAIN_DRIVER_API || callback.function->kind == Kind::wait_for_gpu;
    (is_drivers ? on_driver_call : on_runtime_call)(callback, *static_cast<const CUpti_CallbackData*>(data));
  });
}

// CUPTI's names are such as cudaMemcpy_ptds_v7000 and cuMemcpyDtoD_v2_ptds.
Callback callback_named(std::string name, bool is_runtimes) {
  const auto cut = [&](std::string_view ending) {
    const auto at = name.rfind(ending);
    if (at != std::string::npos) name.erase(at);
    return at != std::string::npos;
  };
  if (is_runtimes) cut("_v");
  Callback callback{.has_per_thread_stream = cut("_ptsz") || cut("_ptds")};
  callback.function = function_named(name);
  const bool has_configuration = name == "cuLaunchKernelEx";
  callback.kernel_at = has_configuration ? 1 : 0;
  callback.kernel_arguments_at = has_configuration ? 2 : 6;
  cut("_v");
  callback.name = name;
  return callback;
}

// The numbers are found by name, so that a newer CUPTI in the program does as well as ours.
CUptiResult enable_calls(CUpti_CallbackDomain domain) {
  constexpr CUpti_CallbackId most_calls = 2048;
  auto& callbacks = subscription->callbacks[domain];
  const bool is_runtimes = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
  for (CUpti_CallbackId id = 0; id < most_calls; ++id) {
    const char* name = nullptr;
    const bool is_named = cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr;
    const Callback& callback = callbacks.emplace_back(is_named ? callback_named(name, is_runtimes) : Callback{});
    // A launch is the one call whose cost matters, and needs no other name.
    if (callback.function == nullptr || (is_runtimes && callback.function->kind == Kind::launch)) continue;
    if (const CUptiResult result = cuptiEnableCallback(1, subscription->handle, domain, id)) return result;
    subscription->some_callback = {domain, id};
  }
  return CUPTI_SUCCESS;
}

CUptiResult subscribe() {
  if (const CUptiResult result = cuptiSubscribe(&subscription->handle, on_callback, nullptr)) return result;
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    if (const CUptiResult result = cuptiEnableCallback(1, subscription->handle, CUPTI_CB_DOMAIN_RESOURCE, id))
      return result;
  }
  const CUptiResult result = enable_calls(CUPTI_CB_DOMAIN_DRIVER_API);
  return result != CUPTI_SUCCESS ? result : enable_calls(CUPTI_CB_DOMAIN_RUNTIME_API);
}

// Ours, if it was needed, was loaded right after us.
void note_any_other_cupti() {
  bool is_after_us = false;
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    const std::string_view path = module->l_name;
    if (path.find("libcupti") != std::string_view::npos && !is_after_us)
      Capture::of_this_process().set(&Progress::has_own_cupti, 1);
    is_after_us = path.find("libipc-cts-trace") != std::string_view::npos;
  }
}

// cuptiFinalize, which some profilers call, ends every subscription without a word.
__attribute__((destructor)) void check_subscription() {
  if (subscription == nullptr || subscription->pid != getpid()) return;
  std::uint32_t is_enabled = 0;
  const auto [domain, id] = subscription->some_callback;
  const CUptiResult result = cuptiGetCallbackState(&is_enabled, subscription->handle, domain, id);
  if (result != CUPTI_SUCCESS || is_enabled == 0) Capture::of_this_process().stop(Loss::cupti_detached, result);
}

}  // namespace
}  // namespace cts::capture

extern "C" int InitializeInjection() {
  using namespace cts::capture;
  observe([] {
    Capture& capture = Capture::of_this_process();
    if (subscription != nullptr) return;
    subscription = new Subscription;
    note_any_other_cupti();
    if (const CUptiResult result = subscribe()) capture.stop(Loss::cupti_refused, result);
  });
  return 1;
}
