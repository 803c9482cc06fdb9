#pragma once
#include <deque>
#include <thread>

std::deque<std::thread>& threads = *new std::deque<std::thread>;
void join_threads() {
  for (; !threads.empty(); threads.pop_front()) threads.front().join();
}
