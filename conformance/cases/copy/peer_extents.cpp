// Within one process, every way of copying between two GPUs delivers exactly its bytes at awkward sizes and offsets,
// with peer access off, on and off again.
#include "kit/extents.hpp"
#include "kit/peers.hpp"

namespace cts {
namespace {

void copy(const std::string& call, const Region& to, const Region& from, cudaStream_t stream) {
  if (call == "peer") CTS_MUST(cudaMemcpyPeer(to.data(), to.gpu(), from.data(), from.gpu(), from.size()));
  if (call == "async") CTS_MUST(cudaMemcpyAsync(to.data(), from.data(), from.size(), cudaMemcpyDefault, stream));
  if (call == "rows" && from.size() > 0) {
    CTS_MUST(cudaMemcpy2D(to.data(), from.size(), from.data(), from.size(), from.size(), 1, cudaMemcpyDefault));
  }
  CTS_MUST(cudaDeviceSynchronize());
}

void sweep_extents(Rank& rank, const Transfer& buffers, const std::string& phase) {
  const Stream stream;
  for (const auto& [call, claim] :
       {std::pair{"peer", "peer_copy.copies"}, {"async", "memcpy.async_copies"}, {"rows", "memcpy.rows"}}) {
    const std::string name = phase + "_" + call;
    for (const Extent& extent : awkward_extents()) {
      const Pattern pattern = rank.pattern(name + label_of(extent));
      const Region from = source_part(buffers.source, extent);
      const Region to = destination_part(buffers.destination, extent);
      from.fill(pattern);
      to.poison(pattern);
      copy(call, to, from, stream.get());
      rank.check(name, claim, at_extent(extent, to.received(pattern)));
    }
  }
}

void driver(Rank& rank) {
  const Pair pair = rank.pair();
  const Transfer buffers{pair, extent_buffer_bytes};
  rank.via(pair.one_gpu() ? Mechanism::copy_engine : Mechanism::staged);
  sweep_extents(rank, buffers, "off");
  if (!rank.are_peers(pair.source, pair.destination)) return;
  {
    rank.via(Mechanism::copy_engine);
    const MutualAccess access{pair};
    sweep_extents(rank, buffers, "on");
  }
  rank.via(Mechanism::staged);
  sweep_extents(rank, buffers, "off_again");
}

const Case declaration{{.id = "copy.peer_extents",
                        .shape = Shape::every_pair,
                        .claims = {"peer_copy.copies", "memcpy.async_copies", "memcpy.rows"},
                        .roles = {{"driver", driver}},
                        .catches = {"peer_copy_loses_last_byte", "lost_while_enabled", "lost_after_disable"}}};

}  // namespace
}  // namespace cts
