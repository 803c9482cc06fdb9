// Each PE writes to the other's memory, by a copy on a stream and by a kernel. With an argument it prints the version.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "ranks.cuh"

__global__ void put(int* to, const int* from, int pe) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  nvshmem_int_p(to + index, from[index], pe);
}

void play(Rank rank) {
  nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
  if (rank.number == 0) MUST(nvshmemx_get_uniqueid(&id));
  id = rank.of_first(id);
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  MUST(nvshmemx_set_attr_uniqueid_args(rank.number, 2, &id, &attributes));
  MUST(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes));
  const int other = 1 - rank.number;
  auto* const source = static_cast<int*>(nvshmem_malloc(bytes));
  auto* const target = static_cast<int*>(nvshmem_malloc(bytes));
  require(source != nullptr && target != nullptr, "nvshmem_malloc");
  cudaStream_t stream = nullptr;
  MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto barrier = [&] {
    nvshmemx_barrier_all_on_stream(stream);
    MUST(cudaStreamSynchronize(stream));
  };
  for (int turn = 1; turn <= turns; ++turn) {
    fill(source, 2 * turn + rank.number);
    if (turn % 2 == 0) nvshmemx_putmem_on_stream(target, source, bytes, other, stream);
    if (turn % 2 != 0) put<<<words / 256, 256, 0, stream>>>(target, source, other);
    barrier();
    check(target, pattern(2 * turn + other));
    barrier();
  }
  nvshmem_free(source);
  nvshmem_free(target);
  nvshmem_finalize();
}

int main(int count, char**) {
  if (count == 1) return run_two_ranks(play);
  std::printf("%d.%d.%d\n", NVSHMEM_VENDOR_MAJOR_VERSION, NVSHMEM_VENDOR_MINOR_VERSION, NVSHMEM_VENDOR_PATCH_VERSION);
}
