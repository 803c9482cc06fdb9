// The frame of the cases in which one process drives many copies at once.
#pragma once

#include <list>
#include <map>

#include "kit/peers.hpp"

namespace cts {

// A transfer for each pair of the round, with blocks as large as `wanted` if every GPU has the room.
inline std::list<Transfer> transfers_for(const std::vector<Pair>& pairs, std::size_t wanted) {
  std::map<int, std::size_t> blocks;
  for (const Pair pair : pairs) {
    ++blocks[pair.source];
    ++blocks[pair.destination];
  }
  std::size_t bytes = wanted;
  for (const auto& [gpu, count] : blocks) {
    const OnGpu on{gpu};
    bytes = affordable(bytes, count);
  }
  std::list<Transfer> transfers;
  for (const Pair pair : pairs) transfers.emplace_back(pair, bytes);
  return transfers;
}

// The rounds of such a case hold both directions of each pair, or a single pair.
inline std::list<PeerAccess> enable_all(const std::vector<Pair>& pairs) {
  std::list<PeerAccess> enabled;
  for (const Pair pair : pairs) enabled.emplace_back(pair.source, pair.destination);
  return enabled;
}

inline void check_pair(const Transfer& transfer, const std::string& name, Site site = Site{}) {
  this_rank().about(transfer.pair);
  this_rank().via(copy_mechanism(transfer.pair));
  this_rank().check(name, "peer_copy.async_copies", transfer.arrived(), site);
  this_rank().about(std::nullopt);
}

}  // namespace cts
