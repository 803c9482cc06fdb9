#include <unistd.h>

#include <cstdio>

#include "base/text.hpp"
#include "report/terminal.hpp"

namespace cts {

void say(std::string_view text, Colour colour) {
  static const bool coloured =
      isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  static const std::map<Colour, int> codes{
      {Colour::red, 31}, {Colour::green, 32}, {Colour::yellow, 33}, {Colour::dim, 2}, {Colour::bold, 1}};
  std::string output = printable(text);
  if (coloured && colour != Colour::none) output = fmt::format("\x1b[{}m{}\x1b[0m", codes.at(colour), output);
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
}

void print_banner(const std::string& simulated, const std::string& fault) {
  if (!simulated.empty()) {
    say(fmt::format("SIMULATED machine {}: this tests the suite, and says nothing about any hardware\n", simulated),
        Colour::yellow);
  }
  if (!fault.empty()) {
    say(fmt::format("FAULT INJECTED: {}: this tests the suite, and says nothing about the platform\n", fault),
        Colour::yellow);
  }
}

}  // namespace cts
