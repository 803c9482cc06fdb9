// An imported pool's access flags and statistics, and trimming it, which must leave what is in use alone.
#include "kit/pools.hpp"

namespace cts {
namespace {

std::string amount(const Pool& pool, cudaMemPoolAttr attribute) {
  std::uint64_t bytes = 0;
  const cudaError_t result = CTS_TRY(cudaMemPoolGetAttribute(pool.get(), attribute, &bytes));
  if (result != cudaSuccess) return text(result);
  return bytes == 0 ? "none" : "some";
}

void importer(Rank& rank) {
  const Pool pool = import_pool("pool");
  rank.observe("default_access", std::to_string(access_of(pool, 0)));
  rank.observe("reserved_before_import", amount(pool, cudaMemPoolAttrReservedMemCurrent));
  grant(pool, 0);
  rank.check("granted_access", "pool.access", equal(cudaMemAccessFlagsProtReadWrite, access_of(pool, 0)));
  const PoolImport shared{pool, "buffer"};
  rank.observe("reserved_after_import", amount(pool, cudaMemPoolAttrReservedMemCurrent));
  rank.observe("used_after_import", amount(pool, cudaMemPoolAttrUsedMemCurrent));
  rank.observe("trim", text(CTS_TRY(cudaMemPoolTrimTo(pool.get(), 0))));
  rank.check("data_after_trim", "pool.pointer_shares", still_holds(shared, rank.pattern("data")));
}

const Case declaration{{.id = "pool.imported_pool",
                        .needs = {Need::pool_export},
                        .claims = {"pool.access", "pool.pointer_shares"},
                        .roles = {{"exporter", lend_pool_buffer}, {"importer", importer}},
                        .catches = {"pool_access_misreported"}}};

}  // namespace
}  // namespace cts
