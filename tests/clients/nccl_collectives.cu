// Two ranks on one GPU add their buffers, and swap them by send and receive. With an argument it prints the version.
#include <nccl.h>

#include "ranks.cuh"

static_assert(NCCL_VERSION_CODE >= NCCL_VERSION(2, 30, 0), "NCCL before 2.30 refuses two ranks on one GPU");

void play(Rank rank) {
  ncclUniqueId id{};
  if (rank.number == 0) MUST(ncclGetUniqueId(&id));
  id = rank.of_first(id);
  ncclComm_t both = nullptr;
  MUST(ncclCommInitRank(&both, 2, id, rank.number));
  const int other = 1 - rank.number;
  int* const source = allocate();
  int* const target = allocate();
  for (int turn = 1; turn <= turns; ++turn) {
    fill(source, 2 * turn + rank.number);
    std::vector<int> wanted = pattern(2 * turn + other);
    if (turn % 2 == 0) {
      MUST(ncclAllReduce(source, target, words, ncclInt, ncclSum, both, nullptr));
      const std::vector<int> own = pattern(2 * turn + rank.number);
      for (int index = 0; index < words; ++index) wanted[index] += own[index];
    } else {
      MUST(ncclGroupStart());
      MUST(ncclSend(source, words, ncclInt, other, both, nullptr));
      MUST(ncclRecv(target, words, ncclInt, other, both, nullptr));
      MUST(ncclGroupEnd());
    }
    check(target, wanted);
  }
  MUST(ncclCommFinalize(both));
  MUST(ncclCommDestroy(both));
}

int main(int count, char**) {
  if (count == 1) return run_two_ranks(play);
  int version = 0;
  MUST(ncclGetVersion(&version));
  std::printf("%d.%d.%d\n", version / 10000, version / 100 % 100, version % 100);
}
