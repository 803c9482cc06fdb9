#pragma once

void set_flag(volatile int* flag) { *flag = 1; }
