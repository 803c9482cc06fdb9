// The scenario in which an exporter goes away. The documentation calls what follows undefined, so it is observed.
#pragma once

#include <csignal>

#include "kit/memory.hpp"

namespace cts {

template <void (*go)(Rank&)>
void export_then(Rank& rank) {
  Buffer opened{block_bytes, rank.pattern("data")};
  Buffer unopened{block_bytes, rank.pattern("data")};
  offer("opened", opened);
  offer("unopened", unopened);
  opened.owner.disown();
  unopened.owner.disown();
  rank.meet("opened");
  go(rank);
}

template <bool exporter_ends>
void import_around(Rank& rank) {
  Mapping mapping{"opened"};
  const auto unopened = rank.receive<Offer>("unopened");
  rank.check("data_before", "open.maps", mapping.holds(rank.pattern("data")));
  rank.meet("opened");
  if (exporter_ends) {
    rank.observe("exporter_ends", rank.await_end("exporter"));
  } else {
    rank.meet("gone");
  }
  rank.observe("data_after", still_holds(mapping, rank.pattern("data")).seen);
  Opened late;
  rank.observe("open_after",
               text(CTS_TRY(cudaIpcOpenMemHandle(late.out(), unopened.handle, cudaIpcMemLazyEnablePeerAccess))));
  rank.observe("close_after", text(CTS_TRY(cudaIpcCloseMemHandle(mapping.owner.disown()))));
}

}  // namespace cts
