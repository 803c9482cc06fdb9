#pragma once

#include <cstddef>

#include "capture/functions.hpp"
#include "capture/log_writer.hpp"

namespace cts::capture {

// Fills in the entry from a call's arguments, which lie as the members of a structure would. What the call gives is
// read only once it has succeeded.
void read_arguments(const Function& function, const std::byte* arguments, bool has_succeeded, Entry& entry);

// Where the argument after `end` starts, if it has that size.
inline std::size_t start_of_argument(std::size_t end, std::size_t size) {
  const std::size_t alignment = size == sizeof(Word) ? size : sizeof(int);
  return (end + alignment - 1) / alignment * alignment;
}

}  // namespace cts::capture
