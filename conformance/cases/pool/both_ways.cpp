// A pool shared by descriptor, and an allocation shared from it, carry data in both directions. The descriptor is
// closed straight after the import.
#include "kit/pools.hpp"

namespace cts::pool_both_ways {
namespace {

void exporter(Rank& rank) {
  const Pool pool = make_pool();
  int number = -1;
  CTS_MUST(cudaMemPoolExportToShareableHandle(&number, pool.get(), pool_descriptor, 0));
  rank.send_descriptor("pool", "importer", Descriptor{number}.get());
  const PoolBuffer buffer{pool, block_bytes, rank.pattern("before")};
  PoolOffer offered{{}, buffer.bytes()};
  CTS_MUST(cudaMemPoolExportPointer(&offered.data, buffer.base()));
  rank.send("buffer", offered);
  rank.meet("read");
  buffer.fill(rank.pattern("after"));
  rank.meet("rewritten");
  rank.outlast();
  rank.check("importer_write", "pool.pointer_shares", buffer.holds(rank.pattern("reply")));
}

void importer(Rank& rank) {
  Descriptor descriptor = rank.receive_descriptor("pool");
  Pool pool;
  CTS_MUST(cudaMemPoolImportFromShareableHandle(pool.out(), as_handle(descriptor), pool_descriptor, 0));
  descriptor.close();
  auto offered = rank.receive<PoolOffer>("buffer");
  Allocation imported;
  CTS_MUST(cudaMemPoolImportPointer(imported.out(), pool.get(), &offered.data));
  const Region shared{imported.get(), offered.bytes};
  rank.check("write_before_import", "pool.shares", shared.holds(rank.pattern("before")));
  rank.meet("read");
  rank.meet("rewritten");
  rank.check("write_after_import", "pool.pointer_shares", shared.holds(rank.pattern("after")));
  shared.fill(rank.pattern("reply"));
}

const Case declaration{
    {.id = "pool.both_ways",
     .needs = {Need::pool_export},
     .starts_uninitialised = true,
     .claims = {"pool.shares", "pool.pointer_shares"},
     .roles = {{"exporter", exporter}, {"importer", importer}},
     .catches = {"pool_import_private", "pool_writes_dropped", "pool_creation_refused", "pool_always_full"}}};

}  // namespace
}  // namespace cts::pool_both_ways
