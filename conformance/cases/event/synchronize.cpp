// Synchronising on an event returns only when the held write has completed, in the importer and in the exporter.

#include "kit/ordering.hpp"
#include "kit/threads.hpp"

namespace cts::event_synchronize {
namespace {

void produce(const Region& shared, const Event& event, const std::string& phase) {
  const Stream stream;
  write_when_released(phase, shared, stream.get(), [&] { CTS_MUST(cudaEventRecord(event.get(), stream.get())); });
  this_rank().meet(phase + " read");
}

void consume(Rank& rank, const Region& shared, const Event& event, const std::string& phase) {
  const Reader reader{shared, rank.pattern(phase)};
  const Stream stream;
  await_held_write(phase);
  const double wait_time = reader.wait_time_after_control();
  Flag returned;
  Thread waiter{0, [&] {
                  CTS_MUST(cudaEventSynchronize(event.get()));
                  returned.set();
                  reader.queue(stream.get());
                  CTS_MUST(cudaStreamSynchronize(stream.get()));
                }};
  rank.check(phase + "_blocks", "event.synchronize",
             that(!returned.is_set_within(wait_time), "blocked", "returned early"));
  let_held_write_go(phase);
  waiter.join();
  rank.check(phase + "_data", "event.synchronize", reader.saw_the_write());
  rank.check(phase + "_again", "event.synchronize", succeeds(CTS_TRY(cudaEventSynchronize(event.get()))));
  rank.meet(phase + " read");
}

void exporter(Rank& rank) {
  const Buffer buffer{block_bytes};
  offer("buffer", buffer);
  const Event event = offer_event("event");
  produce(buffer, event, "importer");
  consume(rank, buffer, event, "exporter");
  rank.outlast();
}

void importer(Rank& rank) {
  const Mapping shared{"buffer"};
  const auto handle = rank.receive<cudaIpcEventHandle_t>("event");
  Event event;
  CTS_MUST(cudaIpcOpenEventHandle(event.out(), handle));
  consume(rank, shared, event, "importer");
  produce(shared, event, "exporter");
}

const Case declaration{{.id = "event.synchronize",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"event.synchronize"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"synchronize_returns_early", "importer_record_ignored"}}};

}  // namespace
}  // namespace cts::event_synchronize
