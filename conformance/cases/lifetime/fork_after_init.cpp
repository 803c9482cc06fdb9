// What a child forked after CUDA was initialised gets from it. The parent's sharing must go on unharmed.
#include "kit/memory.hpp"
#include "kit/threads.hpp"

namespace cts::lifetime_fork_after_init {
namespace {

void exporter(Rank& rank) {
  const Buffer buffer{block_bytes, rank.pattern("data")};
  const cudaIpcMemHandle_t handle = handle_of(buffer);
  const Child child{[&](const Child& /*self*/) {
    void* pointer = nullptr;
    rank.observe("child_open", text(CTS_TRY(cudaIpcOpenMemHandle(&pointer, handle, cudaIpcMemLazyEnablePeerAccess))));
    rank.observe("child_allocate", text(CTS_TRY(cudaMalloc(&pointer, 4_KiB))));
  }};
  rank.observe("child_ends", child.wait());
  rank.send("buffer", Offer{handle, buffer.bytes()});
  rank.outlast();
}

void importer(Rank& rank) {
  rank.check("parent_still_shares", "open.maps", Mapping{"buffer"}.holds(rank.pattern("data")));
}

const Case declaration{{.id = "lifetime.fork_after_init",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"open_accepts_anything"}}};

}  // namespace
}  // namespace cts::lifetime_fork_after_init
