// For mpirun: two ranks send each other GPU memory. With an argument it prints the version.
#include <mpi.h>
// It needs mpi.h first.
#include <mpi-ext.h>

#include "ranks.cuh"

static_assert(MPIX_CUDA_AWARE_SUPPORT, "this Open MPI was built without CUDA");

int main(int count, char**) {
  if (count > 1) return std::printf("%d.%d.%d\n", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION) < 0;
  alarm(deadline_seconds);
  MUST(cudaSetDevice(0));
  MUST(MPI_Init(nullptr, nullptr));
  int rank = 0;
  MUST(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  int* const buffer = allocate();
  for (int turn = 1; turn <= turns; ++turn) {
    if (turn % 2 == rank) {
      fill(buffer, turn);
      MUST(MPI_Send(buffer, words, MPI_INT, 1 - rank, turn, MPI_COMM_WORLD));
    } else {
      MUST(MPI_Recv(buffer, words, MPI_INT, 1 - rank, turn, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
      check(buffer, pattern(turn));
    }
  }
  MUST(MPI_Finalize());
}
