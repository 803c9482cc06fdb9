#pragma once

int is_set_within(volatile int* flag, int milliseconds) {
  while (*flag == 0 && milliseconds-- > 0) usleep(1000);
  return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}
