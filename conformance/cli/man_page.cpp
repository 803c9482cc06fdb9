#include "cli/exit_codes.hpp"
#include "cli/generated.hpp"
#include "results/storage/installation.hpp"

namespace cts {
namespace {

// A line of text. Without the escapes, a dash could not be pasted, and a leading dot or quote would be a request.
std::string roff_line(const std::string& text) {
  return "\\&" + replaced(replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq"), "`", "\\(ga") +
         "\n";
}

std::string man_section(const CLI::App& command) {
  std::string text =
      fmt::format(".SS ipc\\-cts {}\n{}", command.get_name(), roff_line(command.get_description() + "."));
  for (const CLI::Option* option : shown_options(command)) {
    text += ".TP\n.B " + roff_line(option_usage(*option)) + roff_line(option->get_description() + ".");
    if (option->get_required()) text += "Required.\n";
    if (!option->get_envname().empty()) text += roff_line("Variable: " + option->get_envname() + ".");
  }
  text += ".TP\n.B Exit codes\n";
  for (const auto& line : exit_code_lines(command.get_name())) text += roff_line(line) + ".br\n";
  return text;
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::string text = fmt::format(R"(.TH IPC-CTS 1 "" "ipc-cts {}"
.nh
.ad l
.SH NAME
ipc\-cts \- check CUDA inter-process sharing and peer access
.SH SYNOPSIS
.B ipc\-cts
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
{})",
                                 version(), roff_line(app.get_description()));
  std::string group;
  for (const CLI::App* command : shown_commands(app)) {
    if (std::exchange(group, command->get_group()) != command->get_group())
      text += ".SH " + boost::to_upper_copy(group) + "\n";
    text += man_section(*command);
  }
  return text + ".SH SEE ALSO\n" + roff_line("The manual, in share/doc/ipc-cts of the installation.");
}

}  // namespace cts
