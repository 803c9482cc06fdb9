// The two halves of a short test of delivery into another process's memory, of whatever kind.
#pragma once

#include "kit/memory.hpp"

namespace cts {

inline void write_and_load(Rank& rank, const std::string& claim, const Region& theirs, Site site = Site{}) {
  const Buffer own{theirs.bytes()};
  for (const std::string mover : {"copy", "store"}) {
    own.fill(rank.pattern(mover));
    rank.meet("poisoned");
    if (mover == "copy") CTS_MUST(cudaMemcpy(theirs.data(), own.data(), own.size(), cudaMemcpyDefault));
    if (mover == "store") copy_by_kernel(theirs, own, nullptr);
    CTS_MUST(cudaDeviceSynchronize());
    rank.meet("written");
  }
  rank.meet("refilled");
  rank.about(Pair{rank.pair().destination, rank.pair().source});  // a load carries data the other way
  rank.check("load", claim, theirs.holds(rank.pattern("load")), site);
}

inline void receive_writes(Rank& rank, const std::string& claim, const Region& own, Site site = Site{}) {
  for (const std::string mover : {"copy", "store"}) {
    own.poison(rank.pattern(mover));
    rank.meet("poisoned");
    rank.meet("written");
    rank.check(mover, claim, own.received(rank.pattern(mover)), site);
  }
  own.fill(rank.pattern("load"));
  rank.meet("refilled");
  rank.outlast();
}

}  // namespace cts
