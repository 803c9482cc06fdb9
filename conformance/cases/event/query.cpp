// A query says not ready while the record is held and success afterwards, whichever process recorded and whichever
// asks.
#include "kit/ordering.hpp"

namespace cts::event_query {
namespace {

void record_held(Rank& rank, const Event& event, const std::string& name) {
  const Stream stream;
  Latch latch;
  latch.hold(stream.get());
  CTS_MUST(cudaEventRecord(event.get(), stream.get()));
  rank.check(name + "_asks_held", "event.query", returns(cudaErrorNotReady, CTS_TRY(cudaEventQuery(event.get()))));
  rank.meet("held");
  rank.meet("asked");
  latch.release();
  CTS_MUST(cudaStreamSynchronize(stream.get()));
  rank.check(name + "_asks_after", "event.query", succeeds(CTS_TRY(cudaEventQuery(event.get()))));
  rank.meet("completed");
  rank.meet("asked again");
}

void ask(Rank& rank, const Event& event, const std::string& name) {
  rank.meet("held");
  cudaError_t state = cudaErrorNotReady;
  becomes_true(least_wait_time(), [&] { return (state = CTS_POLL(cudaEventQuery(event.get()))) != cudaErrorNotReady; });
  rank.check(name + "_held", "event.either_process", returns(cudaErrorNotReady, state));
  rank.meet("asked");
  rank.meet("completed");
  rank.check(name + "_after", "event.either_process", succeeds(CTS_TRY(cudaEventQuery(event.get()))));
  rank.meet("asked again");
}

void exporter(Rank& rank) {
  const Event event = offer_event("event");
  rank.meet("opened");
  record_held(rank, event, "exporter_records_and");
  ask(rank, event, "exporter_asks");
  rank.outlast();
}

void importer(Rank& rank) {
  const auto handle = rank.receive<cudaIpcEventHandle_t>("event");
  Event event;
  CTS_MUST(cudaIpcOpenEventHandle(event.out(), handle));
  rank.meet("opened");
  ask(rank, event, "importer_asks");
  record_held(rank, event, "importer_records_and");
}

const Case declaration{{.id = "event.query",
                        .needs = {Need::events},
                        .starts_uninitialised = true,
                        .claims = {"event.query", "event.either_process"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"query_always_ready", "query_never_ready", "importer_record_ignored"}}};

}  // namespace
}  // namespace cts::event_query
