// Wears an event in with many records and waits, then tests its ordering behind a latch.
#pragma once

#include "kit/ordering.hpp"

namespace cts {

template <int rounds>
void produce_after(Rank& rank) {
  const Buffer buffer{block_bytes};
  const Stream stream;
  offer("buffer", buffer);
  const Event event = offer_event("event");
  const auto record = [&] { CTS_MUST(cudaEventRecord(event.get(), stream.get())); };
  for (int round = 0; round < rounds; ++round) {
    record();
    if (round % 10 != 0) continue;
    CTS_MUST(cudaStreamSynchronize(stream.get()));
    rank.meet("in step");
  }
  write_when_released("last", buffer, stream.get(), record);
  rank.outlast();
}

template <int rounds>
void consume_after(Rank& rank) {
  const Mapping shared{"buffer"};
  const Event event = open_event("event");
  const Stream stream;
  const auto wait = [&] { CTS_MUST(cudaStreamWaitEvent(stream.get(), event.get(), 0)); };
  for (int round = 0; round < rounds; ++round) {
    wait();
    if (round % 10 != 0) continue;
    CTS_MUST(cudaStreamSynchronize(stream.get()));
    rank.meet("in step");
  }
  read_after_wait("last", "event.wait", shared, stream.get(), wait);
}

}  // namespace cts
