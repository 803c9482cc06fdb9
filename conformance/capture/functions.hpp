// The CUDA functions that a trace records, and what their arguments mean.
#pragma once

#include <string_view>
#include <vector>

#include "capture/log_format.hpp"

namespace cts::capture {

// Most go to the field of their name.
enum class Role {
  // 4 bytes.
  integer,  // is left out
  flags,
  type,
  gpu,
  length,  // of a list
  // 8 bytes.
  word,  // is left out
  context,
  object,
  other,
  stream,
  size,
  size_in_2s,
  size_in_4s,
  offset,
  long_flags,
  rows,
  object_pitch,
  other_pitch,
  long_length,
  // Pointers to what the call gives.
  new_object,
  new_pitch,
  new_handle,
  new_shareable,
  // Pointers to what it reads.
  handle_at,
  shareable,
  pool_properties,
  physical_properties,
  multicast_properties,
  grants,
  driver_copy_2d,
  driver_copy_3d,
  runtime_copy_3d,
  runtime_peer_copy_3d,
  launch_configuration,
  destinations,
  sources,
  sizes,
  value_operations,
  // Larger.
  dimensions,
  handle,
};

struct Function {
  std::string_view symbols;  // with spaces between. They all begin with these parameters.
  Kind kind;
  std::vector<Role> roles{};
};

const std::vector<Function>& traced_functions();

// Null if it is not traced. The symbol has no ending for the per-thread stream.
const Function* function_named(std::string_view symbol);

std::size_t size_of(Role role);

}  // namespace cts::capture
