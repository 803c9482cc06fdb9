// A pool shared by descriptor, and an allocation shared from it, carry data in both directions. The descriptor is
// closed straight after the import.
#include "kit/pools.hpp"

namespace cts {
namespace {

void exporter(Rank& rank) {
  const Pool pool = offer_pool("pool", "importer");
  const PoolBuffer buffer{pool, block_bytes, rank.pattern("before")};
  offer_pointer("buffer", buffer);
  rank.meet("read");
  buffer.fill(rank.pattern("after"));
  rank.meet("rewritten");
  rank.outlast();
  rank.check("importer_write", "pool.pointer_shares", buffer.holds(rank.pattern("reply")));
}

void importer(Rank& rank) {
  Descriptor descriptor = rank.receive_descriptor("pool");
  const Pool pool = import_pool(descriptor);
  descriptor.close();
  const PoolImport shared{pool, "buffer"};
  rank.check("write_before_import", "pool.shares", shared.holds(rank.pattern("before")));
  rank.meet("read");
  rank.meet("rewritten");
  rank.check("write_after_import", "pool.pointer_shares", shared.holds(rank.pattern("after")));
  shared.fill(rank.pattern("reply"));
}

const Case declaration{
    {.id = "pool.both_ways",
     .needs = {Need::pool_export},
     .claims = {"pool.shares", "pool.pointer_shares"},
     .roles = {{"exporter", exporter}, {"importer", importer}},
     .catches = {"pool_import_private", "pool_writes_dropped", "pool_creation_refused", "pool_always_full"}}};

}  // namespace
}  // namespace cts
