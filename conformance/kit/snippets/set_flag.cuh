#pragma once

void set_flag(volatile int* flag) { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
