// Checks that a peer copy comes after the pending work of both GPUs, and before the destination's later work.
#pragma once

#include "kit/latch.hpp"
#include "kit/peers.hpp"
#include "kit/threads.hpp"

namespace cts {

using PeerCopy = void (*)(const Region& to, const Region& from);

// Holds a write on one GPU's default stream while the copy is issued. The call may block, so a thread issues it.
inline void copy_behind(PeerCopy copy, const Transfer& transfer, const Region& written, Pattern pattern,
                        const Region& later) {
  const OnGpu on{written.gpu()};
  Latch latch;
  latch.hold(nullptr);
  written.store(pattern, nullptr);
  Flag issued;
  const Thread copier{transfer.pair.destination, [&] {
                        copy(transfer.destination, transfer.source);
                        copy_by_kernel(later, transfer.destination, nullptr);
                        issued.set();
                        CTS_MUST(cudaDeviceSynchronize());
                      }};
  issued.is_set_within(1);
  let_time_pass(least_wait_time());  // A copy that does not wait has time to run.
  latch.release();
}

inline void check_serialised(Rank& rank, const std::string& claim, PeerCopy copy) {
  const Pair pair = rank.pair();
  Transfer transfer{pair};
  const MutualAccess access{pair};
  const Pattern fresh = rank.pattern("fresh");
  const Buffer later = made_on<Buffer>(pair.destination, block_bytes, fresh.poison());

  transfer.source.poison(fresh);
  transfer.destination.poison(fresh);
  copy_behind(copy, transfer, transfer.source, fresh, later);
  rank.check("after_source_work", claim, transfer.destination.received(fresh));
  rank.check("before_destination_work", claim, later.received(fresh));

  transfer.prepare("second");
  copy_behind(copy, transfer, transfer.destination, rank.pattern("overwritten"), later);
  rank.check("after_destination_work", claim, transfer.arrived());
}

}  // namespace cts
