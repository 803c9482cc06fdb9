// What a kernel's name says about how it uses its pointers.
#pragma once

#include <string>
#include <vector>

namespace cts::trace {

struct KernelTraits {
  std::vector<bool> only_reads{};  // for each parameter: whether it points to const
  // It takes only numbers and pointers to them, so it reaches no memory through a table.
  bool is_plain = false;
  bool never_waits = false;     // for a flag
  bool is_elementwise = false;  // It uses the very addresses that it is given, and adds no offset first.

  [[nodiscard]] bool only_reads_through(std::size_t parameter) const {
    return parameter < only_reads.size() && only_reads[parameter];
  }
};

KernelTraits traits_of_kernel(const std::string& mangled_name);

// Without its parameters or template arguments.
std::string short_name(const std::string& mangled_name);

}  // namespace cts::trace
