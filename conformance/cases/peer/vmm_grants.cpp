// VMM memory ignores enabled peer access and obeys its own grants.
#include "kit/peers.hpp"
#include "kit/vmm.hpp"

namespace cts {
namespace {

void worker(Rank& rank) {
  const auto [from, to] = rank.pair();
  const PeerAccess enabled{from, to};
  const OnGpu on{to};
  const VmmMapping mapping{make_physical()};
  mapping.fill(rank.pattern("data"));
  rank.check("enabling_grants_nothing", "vmm.starts_without_access",
             equal(CU_MEM_ACCESS_FLAGS_PROT_NONE, mapping.owner.access(from)));
  mapping.owner.grant(from, CU_MEM_ACCESS_FLAGS_PROT_READ);
  rank.check("granted", "vmm.access", equal(CU_MEM_ACCESS_FLAGS_PROT_READ, mapping.owner.access(from)));
  rank.check("data", "vmm.access", Region{mapping.base(), mapping.bytes(), from}.holds(rank.pattern("data")));
}

const Case declaration{{.id = "peer.vmm_grants",
                        .needs = {Need::vmm},
                        .shape = Shape::each_link,
                        .pairs = Pairs::peers,
                        .claims = {"vmm.starts_without_access", "vmm.access"},
                        .roles = {{"worker", worker}},
                        .catches = {"read_only_ignored"}}};

}  // namespace
}  // namespace cts
