// For mpirun: each PE writes to the next one's memory, by a copy on a stream and by a kernel, with NVSHMEM's barriers.
#include <nvshmem.h>
#include <nvshmemx.h>

#include <vector>

constexpr int words = 1 << 16;

__global__ void put(int* to, int value, int pe) {
  nvshmem_int_p(to + blockIdx.x * blockDim.x + threadIdx.x, value, pe);
}

int main() {
  cudaSetDevice(0);
  nvshmem_init();
  const int next = (nvshmem_my_pe() + 1) % nvshmem_n_pes();
  auto* const source = static_cast<int*>(nvshmem_malloc(words * sizeof(int)));
  auto* const target = static_cast<int*>(nvshmem_malloc(words * sizeof(int)));
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  bool is_right = true;
  for (int turn = 1; turn <= 6; ++turn) {
    const std::vector<int> wanted(words, turn);
    std::vector<int> seen(words);
    cudaMemcpyAsync(source, wanted.data(), words * sizeof(int), cudaMemcpyHostToDevice, stream);
    if (turn % 2 == 0) nvshmemx_putmem_on_stream(target, source, words * sizeof(int), next, stream);
    if (turn % 2 != 0) put<<<words / 256, 256, 0, stream>>>(target, turn, next);
    nvshmemx_barrier_all_on_stream(stream);
    cudaMemcpyAsync(seen.data(), target, words * sizeof(int), cudaMemcpyDeviceToHost, stream);
    nvshmemx_barrier_all_on_stream(stream);
    cudaStreamSynchronize(stream);
    is_right &= seen == wanted;
  }
  nvshmem_free(source);
  nvshmem_free(target);
  nvshmem_finalize();
  return is_right ? 0 : 1;
}
