// Each rank writes to the other's registered memory through a connection. With an argument it prints the version.
#include <mscclpp/core.hpp>

#include "ranks.cuh"

void play(Rank rank) {
  constexpr auto ipc = mscclpp::Transport::CudaIpc;
  const int other = 1 - rank.number;
  const auto both = std::make_shared<mscclpp::TcpBootstrap>(rank.number, 2);
  both->initialize(rank.of_first(rank.number == 0 ? mscclpp::TcpBootstrap::createUniqueId() : mscclpp::UniqueId{}));
  mscclpp::Communicator ranks{both};
  auto connection = ranks.connect({ipc, {mscclpp::DeviceType::GPU, 0}}, other).get();
  int* const source = allocate();
  int* const target = allocate();
  const auto from = ranks.registerMemory(source, bytes, ipc);
  const auto offered = ranks.registerMemory(target, bytes, ipc);
  ranks.sendMemory(offered, other);
  const auto to = ranks.recvMemory(other).get();
  for (int turn = 1; turn <= turns; ++turn) {
    fill(source, 2 * turn + rank.number);
    connection.write(to, 0, from, 0, bytes);
    connection.flush();
    both->barrier();
    check(target, pattern(2 * turn + other));
    both->barrier();
  }
}

int main(int count, char**) {
  if (count == 1) return run_two_ranks(play);
  std::puts(mscclpp::version().c_str());
}
