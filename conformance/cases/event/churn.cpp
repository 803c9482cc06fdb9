// While one thread creates, exports and destroys events, another's event keeps ordering its writes.

#include "kit/ordering.hpp"
#include "kit/threads.hpp"

namespace cts::event_churn {
namespace {

constexpr int phases = 3;

void producer(Rank& rank) { produce_in_phases(rank, phases); }

void export_and_destroy() {
  const Event event = make_event();
  cudaIpcEventHandle_t handle{};
  CTS_MUST(cudaIpcGetEventHandle(&handle, event.get()));
}

// The churn is in the consumer, which holds no latch: destroying an event may wait for a held stream.
void consumer(Rank& rank) {
  const Mapping shared{"buffer"};
  const auto handle = rank.receive<cudaIpcEventHandle_t>("event");
  Event event;
  CTS_MUST(cudaIpcOpenEventHandle(event.out(), handle));
  const Stream stream;
  for (int phase = 0; phase < phases; ++phase) {
    Thread churn;
    read_after_wait("use_" + std::to_string(phase), "event.wait", shared, stream.get(), [&] {
      churn = Thread{[] {
        for (int made = 0; made < 100; ++made) export_and_destroy();
      }};
      CTS_MUST(cudaStreamWaitEvent(stream.get(), event.get(), 0));
    });
  }
}

const Case declaration{{.id = "event.churn",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"event.wait"},
                        .roles = {{"producer", producer}, {"consumer", consumer}},
                        .catches = {"second_wait_ignored", "hundredth_create_blocks"}}};

}  // namespace
}  // namespace cts::event_churn
