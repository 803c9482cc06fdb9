// The files that are made from the code's tables, by the hidden command `generate`.
#pragma once

#include "runner/options.hpp"

namespace cts {

std::string reference_page(const CLI::App& app);
std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

Subcommand add_generate_command(CLI::App& app);

// Those that --help shows, in its order.
inline std::vector<const CLI::App*> shown_commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

// With its positional arguments, and without --help.
inline std::vector<const CLI::Option*> shown_options(const CLI::App& command) {
  return command.get_options(
      [&](const CLI::Option* option) { return option != command.get_help_ptr() && !option->get_group().empty(); });
}

// As it is typed: "--out DIR", or "GLOB...".
inline std::string option_usage(const CLI::Option& option) {
  if (option.get_positional()) return option.get_name() + (option.get_expected_max() > 1 ? "..." : "");
  return option.get_name() + (option.get_expected_min() == 0 ? "" : " " + option.get_type_name());
}

}  // namespace cts
