#pragma once

// Keeps a stream busy until a flag is set, or for a minute.
void wait_for_flag(void* flag) {
  for (int left = 60000; __atomic_load_n((long long*)flag, __ATOMIC_ACQUIRE) == 0 && left > 0; --left) usleep(1000);
}
cudaError_t hold_on_host(void* flag, cudaStream_t stream) {
  *(volatile long long*)flag = 0;
  return cudaLaunchHostFunc(stream, wait_for_flag, flag);
}
