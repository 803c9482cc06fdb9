#pragma once

// Keeps a stream busy for that long.
cudaError_t delay(size_t milliseconds, cudaStream_t stream) {
  const auto sleep = [](void* time) { usleep(1000 * (size_t)time); };
  return cudaLaunchHostFunc(stream, sleep, (void*)milliseconds);
}
