#include "features/trace/judge/kernel.hpp"

#include <boost/core/demangle.hpp>

#include "base/text.hpp"

namespace cts::trace {
namespace {

// Without what is in <> or {}, whose commas and brackets are not those of the parameters.
std::string outline_of(const std::string& mangled_name) {
  constexpr std::size_t longest_name = 1024;  // The demangler recurses.
  const bool is_mangled = mangled_name.starts_with("_Z") && mangled_name.size() <= longest_name;
  const std::string name = is_mangled ? boost::core::demangle(mangled_name.c_str()) : mangled_name;
  std::string outline;
  int depth = 0;
  for (const char letter : replaced(name, "(anonymous namespace)::", "")) {
    depth += letter == '<' || letter == '{' ? 1 : 0;
    if (depth == 0) outline += letter;
    depth -= letter == '>' || letter == '}' ? 1 : 0;
  }
  return outline;
}

// A pointer to a 64-bit integer, or to void, may be to a table of addresses.
bool is_plain_type(std::string type) {
  const bool is_pointer = type.ends_with('*');
  if (is_pointer) type.pop_back();
  for (const char* word : {" const", "unsigned ", "signed "}) type = replaced(type, word, "");
  constexpr std::array narrow{"bool", "char", "short", "int", "float", "double", "__half", "__nv_bfloat16", "float4"};
  return contains(narrow, type) || (!is_pointer && type.starts_with("long"));
}

}  // namespace

KernelTraits traits_of_kernel(const std::string& mangled_name) {
  const bool is_pytorchs = mangled_name.starts_with("_ZN2at6native");
  KernelTraits traits{.is_plain = is_pytorchs, .never_waits = is_pytorchs};
  traits.is_elementwise = is_pytorchs && mangled_name.find("elementwise_kernel") != std::string::npos;
  const std::string outline = outline_of(mangled_name);
  const auto start = outline.find('(');
  if (start == std::string::npos || start != outline.rfind('(') || !outline.ends_with(')')) return traits;
  bool are_all_plain = outline.find('*') != std::string::npos;
  for (const std::string& parameter : split(outline.substr(start + 1, outline.size() - start - 2), ',')) {
    const std::string type = trimmed(replaced(parameter, " restrict", ""));
    traits.only_reads.push_back(type.ends_with(" const*"));
    are_all_plain &= is_plain_type(type);
  }
  traits.is_plain |= are_all_plain;
  return traits;
}

std::string short_name(const std::string& mangled_name) {
  const std::string outline = outline_of(mangled_name);
  const std::string name = outline.substr(0, outline.find('('));
  constexpr std::size_t longest = 80;
  return name.substr(name.starts_with("void ") ? 5 : 0, longest);
}

}  // namespace cts::trace
