// The frame of the cases that copy between two processes, at every awkward extent and with every mover listed.
// The process that owns the destination poisons it and compares it.
#pragma once

#include <functional>

#include "kit/extents.hpp"
#include "kit/graph.hpp"
#include "kit/memory.hpp"

namespace cts {

struct Mover {
  std::string name;
  std::string claim;
  std::function<void(const Region& destination, const Region& source, cudaStream_t stream)> queue;
};

using Movers = std::vector<Mover> (*)();

inline void move_and_wait(const Mover& mover, const Region& destination, const Region& source, const Stream& stream) {
  mover.queue(destination, source, stream.get());
  CTS_MUST(cudaDeviceSynchronize());  // Even the blocking calls may return before a copy between GPU buffers has ended.
}

// The source's process opens the destination's buffer and writes into it.
template <Movers list>
void push_source(Rank& rank) {
  const Buffer own{extent_buffer_bytes};
  const Mapping theirs{"destination"};
  const Stream stream;
  for (const Mover& mover : list()) {
    for (const Extent& extent : awkward_extents()) {
      source_part(own, extent).fill(rank.pattern(mover.name + label_of(extent)));
      rank.meet("poisoned");
      move_and_wait(mover, destination_part(theirs, extent), source_part(own, extent), stream);
      rank.meet("copied");
    }
  }
}

template <Movers list>
void push_destination(Rank& rank) {
  const Buffer own{extent_buffer_bytes};
  offer("destination", own);
  for (const Mover& mover : list()) {
    for (const Extent& extent : awkward_extents()) {
      const Pattern pattern = rank.pattern(mover.name + label_of(extent));
      destination_part(own, extent).poison(pattern);
      rank.meet("poisoned");
      rank.meet("copied");
      rank.check(mover.name, mover.claim, at_extent(extent, destination_part(own, extent).received(pattern)));
    }
  }
  rank.outlast();
}

// The destination's process opens the source's buffer and reads from it.
template <Movers list>
void pull_source(Rank& rank) {
  const Buffer own{extent_buffer_bytes};
  offer("source", own);
  for (const Mover& mover : list()) {
    for (const Extent& extent : awkward_extents()) {
      source_part(own, extent).fill(rank.pattern(mover.name + label_of(extent)));
      rank.meet("filled");
      rank.meet("copied");
    }
  }
  rank.outlast();
}

template <Movers list>
void pull_destination(Rank& rank) {
  const Buffer own{extent_buffer_bytes};
  const Mapping theirs{"source"};
  const Stream stream;
  for (const Mover& mover : list()) {
    for (const Extent& extent : awkward_extents()) {
      const Pattern pattern = rank.pattern(mover.name + label_of(extent));
      destination_part(own, extent).poison(pattern);
      rank.meet("filled");
      move_and_wait(mover, destination_part(own, extent), source_part(theirs, extent), stream);
      rank.meet("copied");
      rank.check(mover.name, mover.claim, at_extent(extent, destination_part(own, extent).received(pattern)));
    }
  }
}

inline void copy_blocking(const Region& to, const Region& from, cudaStream_t /*stream*/) {
  CTS_MUST(cudaMemcpy(to.data(), from.data(), from.size(), cudaMemcpyDeviceToDevice));
}

inline void copy_async(const Region& to, const Region& from, cudaStream_t stream) {
  CTS_MUST(cudaMemcpyAsync(to.data(), from.data(), from.size(), cudaMemcpyDefault, stream));
}

inline void copy_by_graph(const Region& to, const Region& from, cudaStream_t stream) {
  const Graph graph{stream, [&] { copy_async(to, from, stream); }};
  graph.launch(stream);
  CTS_MUST(cudaStreamSynchronize(stream));
}

inline std::vector<Mover> copy_calls() {
  return {{"blocking", "memcpy.copies", copy_blocking}, {"async", "memcpy.async_copies", copy_async}};
}

inline std::vector<Mover> peer_calls() {
  return {{"peer", "peer_copy.copies",
           [](const Region& to, const Region& from, cudaStream_t) {
             const Pair pair = this_rank().pair();
             CTS_MUST(cudaMemcpyPeer(to.data(), pair.destination, from.data(), pair.source, from.size()));
           }},
          {"peer_async", "peer_copy.async_copies", [](const Region& to, const Region& from, cudaStream_t stream) {
             const Pair pair = this_rank().pair();
             CTS_MUST(cudaMemcpyPeerAsync(to.data(), pair.destination, from.data(), pair.source, from.size(), stream));
           }}};
}

inline std::vector<Mover> kernel_calls() { return {{"kernel", "open.maps", copy_by_kernel}}; }

}  // namespace cts
