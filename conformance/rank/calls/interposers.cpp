
#include <dlfcn.h>

#include <atomic>

#include "calls/interposing.hpp"
#include "rank/calls/recorder.hpp"

namespace cts::calls {
namespace {

bool is_recording() {
  return active_recorder != nullptr && RecorderHooks::untraced_depth == 0 && active_recorder->is_on();
}

template <class Pointer>
struct Recorded;

// Passes a call on to `real`, and records it.
template <class Result, class... Parameters>
struct Recorded<Result (*)(Parameters...)> {
  const char* name;
  Result (*real)(Parameters...);

  Result operator()(Parameters... arguments) const {
    if (!is_recording()) return real(arguments...);
    const std::array<Bytes, sizeof...(Parameters)> raw{std::as_bytes(std::span{&arguments, 1})...};
    return static_cast<Result>(
        active_recorder->record_call(*find_function(name), raw, [&] { return int{real(arguments...)}; }));
  }
};

// The runtime's function in the next library that has it. It is looked up once, at its first call.
template <auto function>
auto next_definition(const char* symbol) {
  static const auto found = reinterpret_cast<decltype(function)>(dlsym(RTLD_NEXT, symbol));
  return found;
}
#define CTS_NEXT(name) cts::calls::next_definition<&::name>(BOOST_PP_STRINGIZE(name))

cudaError_t recorded_launch(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                            cudaStream_t stream) {
  const auto launch = [&] { return CTS_NEXT(cudaLaunchKernel)(kernel, grid, block, arguments, shared_bytes, stream); };
  if (!is_recording()) return launch();
  return static_cast<cudaError_t>(active_recorder->record_launch(kernel, arguments, stream, launch));
}

#if CUDART_VERSION >= 12080
cudaError_t recorded_batch_of_copies(auto to, auto from, auto sizes, std::size_t count,
                                     cudaMemcpyAttributes* attributes, std::size_t* firsts, std::size_t kinds,
                                     auto... rest) {
  const auto submit = [&] {
    return CTS_NEXT(cudaMemcpyBatchAsync)(to, from, sizes, count, attributes, firsts, kinds, rest...);
  };
  if (!is_recording() || !to || !from || !sizes || !attributes || !firsts) return submit();
  const bool is_in_stream_order =
      kinds == 1 && *firsts == 0 && attributes->srcAccessOrder == cudaMemcpySrcAccessOrderStream &&
      attributes->flags == 0 && attributes->srcLocHint.type == 0 && attributes->dstLocHint.type == 0;
  return static_cast<cudaError_t>(active_recorder->record_copies({to, from, sizes, count, is_in_stream_order},
                                                                 std::get<cudaStream_t>(std::tuple{rest...}), submit));
}
#endif

std::atomic<decltype(&cuStreamBatchMemOp)> real_batch_of_values;

CUresult recorded_batch_of_values(CUstream stream, unsigned count, CUstreamBatchMemOpParams* batch, unsigned flags) {
  const auto submit = [&] { return real_batch_of_values.load()(stream, count, batch, flags); };
  if (!is_recording() || batch == nullptr) return submit();
  return static_cast<CUresult>(active_recorder->record_values({batch, count}, flags, stream, submit));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CTS_RECORDED(name, text, real) (cts::calls::Recorded<decltype(&::name)>{text, real})
#define CTS_WRAP(name, text, count)                                             \
  if (wanted == text) {                                                         \
    static std::atomic<decltype(&name)> real;                                   \
    real = reinterpret_cast<decltype(&name)>(function);                         \
    return CTS_ENTRY_POINT(name, count, CTS_RECORDED(name, text, real.load())); \
  }
// Hidden, or a preloaded library's own calls would come here too. A library of cases is linked with --wrap.
#define CTS_RECORD_BY(name, count, handler)                                   \
  CTS_INTERPOSER(__attribute__((visibility("hidden"))), name, count, handler) \
  extern "C" decltype(name) BOOST_PP_CAT(__wrap_, name) __attribute__((alias(BOOST_PP_STRINGIZE(name))));
#define CTS_RECORD(name, text, count) CTS_RECORD_BY(name, count, CTS_RECORDED(name, text, CTS_NEXT(name)))
// NOLINTEND(bugprone-macro-parentheses)

void* recording_driver_function(const char* name, void* function) {
  const std::string_view wanted{name};
  CTS_FOR_EACH_CALL(CTS_WRAP, CTS_DRIVER_CALLS)
  if (wanted == "cuStreamBatchMemOp") {
    real_batch_of_values = reinterpret_cast<decltype(&cuStreamBatchMemOp)>(function);
    return reinterpret_cast<void*>(recorded_batch_of_values);
  }
  return function;
}

}  // namespace cts::calls

CTS_FOR_EACH_CALL(CTS_RECORD, CTS_RUNTIME_CALLS)
CTS_RECORD_BY(cudaLaunchKernel, 6, cts::calls::recorded_launch)
CTS_IN_CUDA_12_8(CTS_RECORD_BY(cudaMemcpyBatchAsync, 9, cts::calls::recorded_batch_of_copies))
CTS_IN_CUDA_13(CTS_RECORD_BY(cudaMemcpyBatchAsync, 8, cts::calls::recorded_batch_of_copies))
