// Another process can read the end of the largest allocation that the layer allows.
#include "../cap.hpp"
#include "kit/memory.hpp"

namespace cts::cap_largest_is_shared {
namespace {

Region end_of(void* allocation) { return Region{allocation, cap_bytes}.slice(cap_bytes - block_bytes, block_bytes); }

void exporter(Rank& rank) {
  Owned<void*, cudaFree> largest;
  CTS_MUST(cudaMalloc(largest.out(), cap_bytes));
  end_of(largest.get()).fill(rank.pattern("data"));
  cudaIpcMemHandle_t handle{};
  CTS_MUST(cudaIpcGetMemHandle(&handle, largest.get()));
  rank.send("handle", handle);
  rank.outlast();
}

void importer(Rank& rank) {
  const auto handle = rank.receive<cudaIpcMemHandle_t>("handle");
  Opened opened;
  CTS_MUST(cudaIpcOpenMemHandle(opened.out(), handle, cudaIpcMemLazyEnablePeerAccess));
  rank.check("data", "open.maps", end_of(opened.get()).holds(rank.pattern("data")));
}

const Case declaration{{.id = "cap.largest_is_shared",
                        .needs = {Need::legacy_memory},
                        .profile = Profile::quick,
                        .claims = {"open.maps"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"reads_all_ones"}}};

}  // namespace
}  // namespace cts::cap_largest_is_shared
