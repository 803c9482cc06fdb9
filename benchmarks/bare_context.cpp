// The floor of a rank: a process that creates a context and exits.
#include <cuda_runtime_api.h>

int main() { return cudaSetDevice(0) == cudaSuccess && cudaFree(nullptr) == cudaSuccess ? 0 : 1; }
