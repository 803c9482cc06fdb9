#pragma once

void release(void* flag) { __atomic_store_n((long long*)flag, 1, __ATOMIC_RELEASE); }
