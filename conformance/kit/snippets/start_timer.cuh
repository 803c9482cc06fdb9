#pragma once
#include <chrono>

std::chrono::steady_clock::time_point started;
void start_timer() { started = std::chrono::steady_clock::now(); }
