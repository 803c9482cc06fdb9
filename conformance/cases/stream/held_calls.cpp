// Which calls return while one of the process's streams is held. A client whose kernel waits for a peer deadlocks in
// any that does not.

#include "kit/events.hpp"
#include "kit/latch.hpp"
#include "kit/memory.hpp"
#include "kit/threads.hpp"

namespace cts::stream_held_calls {
namespace {

// A call that is thought to wait is given little time, since all of it is spent. The others can only be slowed.
constexpr double ample = 4;
constexpr double brief = 0.05;

class HeldStream {
 public:
  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  // Makes the call on a thread of its own, so that the latch can be released if it waits.
  Fact lets_return(double patience, const std::function<void()>& call) {
    latch_.hold(get());
    Flag returned;
    Thread caller{0, [&] {
                    call();
                    returned.set();
                  }};
    const Fact has_returned = returned.is_set_within(patience);
    latch_.release();
    caller.join();
    CTS_MUST(cudaStreamSynchronize(get()));
    return has_returned;
  }

 private:
  Stream stream_;
  Latch latch_;
};

void exporter(Rank& rank) {
  const Event event = offer_event("event");
  const Event other = offer_event("other event");
  const Buffer second{block_bytes};
  offer("second buffer", second);
  lend_buffer(rank);
}

void importer(Rank& rank) {
  const Mapping shared{"buffer"};
  const Buffer own{block_bytes};
  Event event = open_event("event");
  HeldStream held;
  cudaStream_t stream = held.get();
  const auto check = [&](const std::string& name, const std::function<void()>& call) {
    call();  // A first use may load code, which may wait.
    rank.check(name, "stream.calls_return", that(held.lets_return(ample, call), "returns", "waits"));
  };
  const auto observe = [&](const std::string& name, double patience, const std::function<void()>& call) {
    rank.observe(name, seen_by(that(held.lets_return(patience, call), "returns", "waits")));
  };
  check("copy", [&] { CTS_MUST(cudaMemcpyAsync(own.data(), shared.data(), own.size(), cudaMemcpyDefault, stream)); });
  check("peer_copy", [&] { CTS_MUST(cudaMemcpyPeerAsync(own.data(), 0, shared.data(), 0, own.size(), stream)); });
  check("memset", [&] { CTS_MUST(cudaMemsetAsync(shared.data(), 0, shared.size(), stream)); });
  check("launch", [&] { copy_by_kernel(own, shared, stream); });
  observe("record", ample, [&] { CTS_MUST(cudaEventRecord(event.get(), stream)); });
  observe("stream_wait", ample, [&] { CTS_MUST(cudaStreamWaitEvent(stream, event.get(), 0)); });
  observe("export", ample, [&] { handle_of(own); });
  const auto event_handle = rank.receive<cudaIpcEventHandle_t>("other event");
  Event other;
  observe("event_open", ample, [&] { CTS_MUST(cudaIpcOpenEventHandle(other.out(), event_handle)); });
  observe("event_destroy", ample, [&] { CTS_MUST(cudaEventDestroy(event.disown())); });
  const auto offered = rank.receive<Offer>("second buffer");
  Opened opened;
  observe("open", ample,
          [&] { CTS_MUST(cudaIpcOpenMemHandle(opened.out(), offered.handle, cudaIpcMemLazyEnablePeerAccess)); });
  observe("close", brief, [&] { CTS_MUST(cudaIpcCloseMemHandle(opened.disown())); });
}

const Case declaration{{.id = "stream.held_calls",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"stream.calls_return"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"shared_memset_blocks_host"}}};

}  // namespace
}  // namespace cts::stream_held_calls
