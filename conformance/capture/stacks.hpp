// Where the calling thread is. Turning that into files and lines is left until the log is judged.
#pragma once

#include <string>
#include <vector>

#include "capture/log_format.hpp"

namespace cts::capture {

struct Stack {
  std::vector<Word> addresses;  // to which its calls return
  std::string python;           // the traceback, innermost first

  [[nodiscard]] Word hash() const { return hash_of(addresses, std::hash<std::string>{}(python)); }
};

Stack current_stack();

struct LoadedModule {
  std::string path;
  Word base = 0;
  Word version = 0;
};

// The module of each address, or one with no path.
std::vector<LoadedModule> modules_of(const std::vector<Word>& addresses);

}  // namespace cts::capture
