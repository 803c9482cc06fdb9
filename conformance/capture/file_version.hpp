#pragma once

#include <sys/stat.h>

#include "capture/log_format.hpp"

namespace cts::capture {

// Changes when a program is built again, after which its addresses mean other lines. 0 if there is no such file.
inline Word version_of_file(const char* path) {
  struct stat status {};
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return hash_of(std::array{static_cast<Word>(status.st_size), static_cast<Word>(status.st_mtime)});
}

}  // namespace cts::capture
