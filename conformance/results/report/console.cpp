#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/text.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

int output_error = 0;

}  // namespace

void say(std::string_view text, Colour colour) {
  static const bool coloured =
      isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  static const std::map<Colour, int> codes{
      {Colour::red, 31}, {Colour::green, 32}, {Colour::yellow, 33}, {Colour::dim, 2}, {Colour::bold, 1}};
  std::string output = printable(text);
  if (coloured && colour != Colour::none) output = fmt::format("\x1b[{}m{}\x1b[0m", codes.at(colour), output);
  const bool arrived =
      std::fwrite(output.data(), 1, output.size(), stdout) == output.size() && std::fflush(stdout) == 0;
  if (!arrived && errno != EPIPE) output_error = errno;
}

bool& is_verbose() {
  static bool verbose = false;
  return verbose;
}

void require_all_said() {
  if (output_error != 0) fail("cannot write to standard output: {}", system_message(output_error));
}

void emit(std::string_view text) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);  // This output is all that the command is for.
  write_all(STDOUT_FILENO, text, "to standard output");
  std::signal(SIGPIPE, before);
}

void complain(std::string_view message) {
  std::fputs(fmt::format("ipc-cts: {}\n", printable(message)).c_str(), stderr);
}

void print_banner(const std::string& simulated, const std::string& fault) {
  for (const auto& line : banners(simulated, fault)) say(line + "\n", Colour::yellow);
}

Colour colour_of(ExitCode code) {
  if (code == ExitCode::skipped) return Colour::yellow;
  return code == ExitCode::green ? Colour::green : Colour::red;
}

}  // namespace cts
