// Which calls create a context. cudaSetDevice must.
#include "kit/driver.hpp"
#include "kit/events.hpp"
#include "kit/memory.hpp"

namespace cts::context_which_calls {
namespace {

void caller(Rank& rank) {
  int value = 0;
  CTS_MUST(cudaGetDeviceCount(&value));
  CTS_MUST(cudaGetDevice(&value));
  rank.observe("get_device", yes_or_no(has_context(0)));
  cudaDeviceProp properties{};
  CTS_MUST(cudaGetDeviceProperties(&properties, 0));
  CTS_MUST(cudaDeviceGetAttribute(&value, cudaDevAttrUnifiedAddressing, 0));
  rank.observe("properties", yes_or_no(has_context(0)));
  cudaPointerAttributes attributes{};
  CTS_MUST(cudaPointerGetAttributes(&attributes, &value));
  rank.observe("pointer_attributes", yes_or_no(has_context(0)));

  CTS_MUST(cudaDeviceReset());
  CTS_ALLOCATE(cudaSetDevice(0));
  rank.check("set_device", "context.set_device", that(has_context(0), "a context", "none"));
  CTS_MUST(cudaDeviceReset());
  rank.check("reset", "reset.releases_all", that(!has_context(0), "no context", "a context"));
  const auto offered = rank.receive<Offer>("buffer");
  Opened opened;
  CTS_MUST(cudaIpcOpenMemHandle(opened.out(), offered.handle, cudaIpcMemLazyEnablePeerAccess));
  const Region mapping{opened.get(), offered.bytes};
  rank.observe("open_handle", yes_or_no(has_context(0)));
}

const Case declaration{{.id = "context.which_calls",
                        .needs = {Need::legacy_memory},
                        .starts_uninitialised = true,
                        .claims = {"context.set_device", "reset.releases_all"},
                        .roles = {{"exporter", lend_buffer}, {"caller", caller}},
                        .catches = {"set_device_is_lazy", "reset_ignored"}}};

}  // namespace
}  // namespace cts::context_which_calls
