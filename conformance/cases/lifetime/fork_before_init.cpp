// A child forked before its parent initialises CUDA is a process like any other, and opens the parent's handle.
#include "kit/memory.hpp"
#include "kit/threads.hpp"

namespace cts::lifetime_fork_before_init {
namespace {

void parent(Rank& rank) {
  const Child child{[&](const Child& self) {
    const auto offered = self.receive<Offer>();
    Opened opened;
    CTS_MUST(cudaIpcOpenMemHandle(opened.out(), offered.handle, cudaIpcMemLazyEnablePeerAccess));
    const Region mapping{opened.get(), offered.bytes};
    rank.check("child_reads", "open.maps", mapping.holds(rank.pattern("data")));
    mapping.fill(rank.pattern("reply"));
  }};
  const Buffer buffer{block_bytes, rank.pattern("data")};
  Offer offered{{}, buffer.bytes()};
  CTS_MUST(cudaIpcGetMemHandle(&offered.handle, buffer.base()));
  child.send(offered);
  rank.observe("child_ends", child.wait());
  rank.check("child_writes", "open.maps", buffer.holds(rank.pattern("reply")));
}

const Case declaration{{.id = "lifetime.fork_before_init",
                        .needs = {Need::legacy_memory},
                        .starts_uninitialised = true,
                        .claims = {"open.maps"},
                        .roles = {{"parent", parent}},
                        .catches = {"private_copy"}}};

}  // namespace
}  // namespace cts::lifetime_fork_before_init
