// An importer may destroy its event while the record is pending, and the wait that it queued still holds.
#include "kit/ordering.hpp"

namespace cts {
namespace {

void consumer(Rank& rank) {
  const Mapping shared{"buffer"};
  Event event = open_event("event");
  const Stream stream;
  read_after_wait("wait", "event.destroy_pending", shared, stream.get(), [&] {
    CTS_MUST(cudaStreamWaitEvent(stream.get(), event.get(), 0));
    rank.check("destroy", "event.destroy_pending", succeeds(CTS_TRY(cudaEventDestroy(event.disown()))));
  });
}

const Case declaration{{.id = "event.destroy_while_waiting",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"event.destroy_pending"},
                        .roles = {{"producer", produce_once}, {"consumer", consumer}},
                        .catches = {"wait_ignored"}}};

}  // namespace
}  // namespace cts
