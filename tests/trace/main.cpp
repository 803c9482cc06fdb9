// Programs with one mistake each, and their corrected twins.
#include <unistd.h>

#include <cstdio>

#include "trace/side.hpp"

namespace mistakes {
namespace {

// The peer waits for a record that a host function holds up for a minute.
int hang() {
  const auto stall = [](const Side& side) {
    cudaEvent_t event = share_event(side);
    CHECK(cudaLaunchHostFunc(
        nullptr, [](void* /*data*/) { sleep(60); }, nullptr));
    CHECK(cudaEventRecord(event, nullptr));
    side.meet();
    side.await_end();
  };
  const auto wait = [](const Side& side) {
    cudaEvent_t event = open_event(side);
    side.meet();
    CHECK(cudaEventSynchronize(event));
  };
  return run(stall, wait, true);
}

// More often than the capture will take stacks for.
int race_often() {
  const auto write = [](const Side& side) {
    CHECK(cudaMemsetAsync(share(side), 2, size, nullptr));
    side.meet();
    side.await_end();
  };
  const auto write_too = [](const Side& side) {
    void* memory = open(side);
    side.meet();
    for (int time = 0; time < 30'000; ++time) CHECK(cudaMemset(memory, 2, 128));
  };
  return run(write, write_too, true);
}

}  // namespace
}  // namespace mistakes

int main(int count, char** words) {
  const std::vector<std::string> asked{words + 1, words + count};
  if (asked.size() == 1 && asked[0] == "hang") return mistakes::hang();
  if (asked.size() == 1 && asked[0] == "race_often") return mistakes::race_often();
  if (asked.size() == 2 && asked[0] == "job") return mistakes::run_job(asked[1]);
  if (asked.size() == 3 && asked[0] == "generated")
    return mistakes::run_generated(static_cast<unsigned>(std::stoi(asked[1])), std::stoi(asked[2]));
  for (const mistakes::Mistake& mistake : mistakes::all_mistakes()) {
    if (asked.empty()) std::printf("%s %s %s\n", mistake.name, mistake.rule, mistake.machine);
    if (asked.size() == 2 && asked[0] == mistake.name) return run(mistake.owner, mistake.peer, asked[1] == "wrong");
  }
  if (!asked.empty())
    std::fputs("Usage: mistakes [NAME wrong|right | generated SEED CHANGE | job NAME | hang | race_often]\n", stderr);
  return asked.empty() ? 0 : 64;
}
