// Access that was enabled explicitly before an open outlasts the close, and a mapping works whether enabling came
// before or after.
#include "kit/peers.hpp"

namespace cts {
namespace {

void importer(Rank& rank) {
  const int owner = rank.pair().source;
  const Buffer other = made_on<Buffer>(owner, block_bytes);
  CTS_MUST(cudaDeviceEnablePeerAccess(owner, 0));
  Mapping first{"buffer"};
  rank.check("enabled_before", "open.lazy_peer", still_holds(first, rank.pattern("data")));
  first.close();
  rank.check("outlasts_close", "peer.until_disabled", that(is_reachable(other.base()), "reachable", "unreachable"));
  CTS_TRY(cudaDeviceDisablePeerAccess(owner));

  Mapping second{"buffer"};
  rank.observe("enable_after", text(CTS_TRY(cudaDeviceEnablePeerAccess(owner, 0))));
  rank.check("enabled_after", "open.lazy_peer", still_holds(second, rank.pattern("data")));
  second.close();
  rank.observe("enabled_after_outlasts_close", yes_or_no(is_reachable(other.base())));
}

const Case declaration{{.id = "peer.lazy_after_enable",
                        .needs = {Need::legacy_memory},
                        .shape = Shape::each_link,
                        .pairs = Pairs::peers,
                        .claims = {"open.lazy_peer", "peer.until_disabled"},
                        .roles = {{"exporter", lend_buffer}, {"importer", importer}},
                        .catches = {"close_disables_peer"}}};

}  // namespace
}  // namespace cts
