// An event that is recorded again on the same stream orders each new write.
#include "kit/ordering.hpp"

namespace cts {
namespace {

constexpr int phases = 3;

void producer(Rank& rank) { produce_in_phases(rank, phases); }

void consumer(Rank& /*rank*/) {
  const Mapping shared{"buffer"};
  const Event event = open_event("event");
  const Stream stream;
  for (int phase = 0; phase < phases; ++phase) {
    read_after_wait("use_" + std::to_string(phase), "event.overwrites", shared, stream.get(),
                    [&] { CTS_MUST(cudaStreamWaitEvent(stream.get(), event.get(), 0)); });
  }
}

const Case declaration{{.id = "event.record_again",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"event.overwrites"},
                        .roles = {{"producer", producer}, {"consumer", consumer}},
                        .catches = {"second_wait_ignored", "only_first_record_counts"}}};

}  // namespace
}  // namespace cts
