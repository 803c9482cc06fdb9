#pragma once
#include <map>
#include <string>
#include <vector>

#include "start_timer.cuh"

std::map<std::string, std::vector<double>> microseconds;
void stop_timer(const char* name) {
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - started;
  microseconds[name].push_back(taken.count());
}
