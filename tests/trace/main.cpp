// Programs with one mistake each, and their corrected twins.
#include <cstdio>

#include "trace/side.hpp"

int main(int count, char** words) {
  const std::vector<std::string> asked{words + 1, words + count};
  if (asked.size() == 3 && asked[0] == "generated")
    return mistakes::run_generated(static_cast<unsigned>(std::stoi(asked[1])), std::stoi(asked[2]));
  for (const mistakes::Mistake& mistake : mistakes::all_mistakes()) {
    if (asked.empty()) std::printf("%s %s %s\n", mistake.name, mistake.rule, mistake.machine);
    if (asked.size() == 2 && asked[0] == mistake.name) return run(mistake.owner, mistake.peer, asked[1] == "wrong");
  }
  if (!asked.empty()) std::fputs("Usage: mistakes [NAME wrong|right | generated SEED CHANGE]\n", stderr);
  return asked.empty() ? 0 : 64;
}
