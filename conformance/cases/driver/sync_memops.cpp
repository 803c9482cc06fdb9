// With SYNC_MEMOPS set on the memory or on the context, a blocking copy between GPU buffers returns only once another
// process can read it.

#include "kit/driver.hpp"
#include "kit/ordering.hpp"
#include "kit/threads.hpp"

namespace cts::driver_sync_memops {
namespace {

// Copies on a thread, behind a held default stream. Gives whether the call waited for that stream.
Fact copy_waits(Rank& rank, const std::string& phase, const Region& shared, double wait_time) {
  const Buffer source{block_bytes, rank.pattern(phase)};
  shared.poison(rank.pattern(phase));
  Latch latch;
  latch.hold(nullptr);
  Flag returned;
  Thread copier{0, [&] {
                  CTS_MUST(cudaMemcpy(shared.data(), source.data(), source.size(), cudaMemcpyDeviceToDevice));
                  returned.set();
                }};
  const Fact waited = !returned.is_set_within(wait_time);
  latch.release();
  copier.join();
  if (!waited) CTS_MUST(cudaStreamSynchronize(nullptr));
  rank.meet(phase + " copied");  // with no synchronisation but the call's own
  rank.meet(phase + " read");
  return waited;
}

void exporter(Rank& rank) {
  const Buffer plain{block_bytes};
  const Buffer marked{block_bytes};
  offer("plain", plain);
  offer("marked", marked);
  constexpr double ample = 2;
  rank.observe("waits_unasked", yes_or_no(copy_waits(rank, "unasked", plain, ample)));

  const unsigned on = 1;
  CTS_MUST(CTS_DRIVER(cuPointerSetAttribute)(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device_address(marked.base())));
  unsigned is_set = 0;
  CTS_MUST(CTS_DRIVER(cuPointerGetAttribute)(&is_set, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device_address(marked.data())));
  rank.check("pointer_reads_back", "pointer.sync_memops", equal(1, output(is_set)));
  rank.check("pointer_waits", "pointer.sync_memops",
             that(copy_waits(rank, "pointer", marked, least_wait_time()), "blocked", "returned early"));

  CTS_MUST(CTS_DRIVER(cuCtxSetFlags)(CU_CTX_SYNC_MEMOPS));
  rank.check("context_waits", "context.sync_memops",
             that(copy_waits(rank, "context", plain, least_wait_time()), "blocked", "returned early"));
  rank.outlast();
}

void read(Rank& rank, const std::string& phase, const std::string& claim, const Region& shared) {
  rank.meet(phase + " copied");
  rank.check(phase + "_data", claim, shared.received(rank.pattern(phase)));
  rank.meet(phase + " read");
}

void importer(Rank& rank) {
  const Mapping plain{"plain"};
  const Mapping marked{"marked"};
  rank.meet("unasked copied");
  rank.meet("unasked read");
  read(rank, "pointer", "pointer.sync_memops", marked);
  read(rank, "context", "context.sync_memops", plain);
}

const Case declaration{{.id = "driver.sync_memops",
                        .needs = {Need::legacy_memory},
                        .claims = {"pointer.sync_memops", "context.sync_memops"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"pointer_sync_memops_ignored", "context_sync_memops_ignored"}}};

}  // namespace
}  // namespace cts::driver_sync_memops
