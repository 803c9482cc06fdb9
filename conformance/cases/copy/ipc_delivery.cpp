// Over every pair, a copy and a kernel's stores into another process's buffer arrive, and a kernel's loads from it are
// right.
#include "kit/memory.hpp"

namespace cts {
namespace {

void source(Rank& rank) {
  rank.via(Mechanism::ipc);
  const Buffer own{block_bytes};
  const Mapping theirs{"destination"};
  for (const std::string mover : {"copy", "store"}) {
    own.fill(rank.pattern(mover));
    rank.meet("poisoned");
    if (mover == "copy") CTS_MUST(cudaMemcpy(theirs.data(), own.data(), own.size(), cudaMemcpyDefault));
    if (mover == "store") copy_by_kernel(theirs, own, nullptr);
    CTS_MUST(cudaDeviceSynchronize());
    rank.meet("written");
  }
  rank.meet("refilled");
  rank.about(Pair{rank.pair().destination, rank.pair().source});
  rank.check("load", "open.lazy_peer", theirs.holds(rank.pattern("load")));
}

void destination(Rank& rank) {
  const Buffer own{block_bytes};
  offer("destination", own);
  for (const std::string mover : {"copy", "store"}) {
    own.poison(rank.pattern(mover));
    rank.meet("poisoned");
    rank.meet("written");
    rank.check(mover, "open.lazy_peer", own.received(rank.pattern(mover)));
  }
  own.fill(rank.pattern("load"));
  rank.meet("refilled");
  rank.outlast();
}

const Case declaration{
    {.id = "copy.ipc_delivery",
     .needs = {Need::legacy_memory},
     .shape = Shape::every_pair,
     .pairs = Pairs::peers,
     .profile = Profile::quick,
     .claims = {"open.lazy_peer"},
     .roles = {{"source", source}, {"destination", destination}},
     .catches = {"shared_copies_dropped", "kernel_stores_dropped", "reads_all_ones", "lazy_flag_ignored"}}};

}  // namespace
}  // namespace cts
