// Writes by kernels, made before and after the open, are seen in both directions.
#include "kit/memory.hpp"

namespace cts::memory_both_ways {
namespace {

void exporter(Rank& rank) {
  const Buffer buffer{block_bytes, rank.pattern("before")};
  Offer offered{{}, buffer.bytes()};
  CTS_MUST(cudaIpcGetMemHandle(&offered.handle, buffer.base()));
  rank.send("buffer", offered);
  rank.meet("read");
  buffer.fill(rank.pattern("after"));
  rank.meet("rewritten");
  rank.meet("replied");
  rank.check("importer_write", "open.maps", buffer.holds(rank.pattern("reply")));
  rank.outlast();
}

void importer(Rank& rank) {
  const auto offered = rank.receive<Offer>("buffer");
  void* pointer = nullptr;
  CTS_MUST(cudaIpcOpenMemHandle(&pointer, offered.handle, cudaIpcMemLazyEnablePeerAccess));
  const Region mapping{pointer, offered.bytes};
  rank.check("write_before_open", "export.shares", mapping.holds(rank.pattern("before")));
  rank.meet("read");
  rank.meet("rewritten");
  rank.check("write_after_open", "open.maps", mapping.holds(rank.pattern("after")));
  mapping.fill(rank.pattern("reply"));
  rank.meet("replied");
  CTS_MUST(cudaIpcCloseMemHandle(pointer));
}

const Case declaration{
    {.id = "memory.both_ways",
     .needs = {Need::legacy_memory},
     .profile = Profile::quick,
     .starts_uninitialised = true,
     .claims = {"export.shares", "open.maps"},
     .roles = {{"exporter", exporter}, {"importer", importer}},
     .catches = {"private_copy", "export_zeroes", "reads_all_ones", "kernel_stores_dropped", "open_refused"}}};

}  // namespace
}  // namespace cts::memory_both_ways
