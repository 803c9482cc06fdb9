#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

namespace cts {

// Something that stops the suite from judging. Its text is shown to the user, and the exit code is 2.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

inline std::string system_message(int number = errno) { return std::generic_category().message(number); }

// Passes on the result of a system call, or throws if it is negative.
template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) fail("cannot {}: {}", action, system_message());
  return result;
}

}  // namespace cts
