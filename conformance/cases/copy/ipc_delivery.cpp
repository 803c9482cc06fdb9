// Over every pair, a copy and a kernel's stores into another process's buffer arrive, and a kernel's loads from it are
// right.
#include "cases/copy/delivery.hpp"

namespace cts {
namespace {

void source(Rank& rank) { write_and_load(rank, "open.lazy_peer", Mapping{"destination"}); }

void destination(Rank& rank) {
  const Buffer own{block_bytes};
  offer("destination", own);
  receive_writes(rank, "open.lazy_peer", own);
}

const Case declaration{
    {.id = "copy.ipc_delivery",
     .needs = {Need::legacy_memory},
     .shape = Shape::every_pair,
     .pairs = Pairs::peers,
     .via = Mechanism::ipc,
     .profile = Profile::quick,
     .claims = {"open.lazy_peer"},
     .roles = {{"source", source}, {"destination", destination}},
     .catches = {"shared_copies_dropped", "kernel_stores_dropped", "reads_all_ones", "lazy_flag_ignored"}}};

}  // namespace
}  // namespace cts
