#include <fcntl.h>

#include "features/commands.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

struct ExecOptions {
  Plan asked;
  std::vector<std::string> words;
};

ExitCode execute(const ExecOptions& options) {
  const Installation installation;
  const Setting setting = setting_for_user_program(installation, options.asked);
  complain(fmt::format("running on the SIMULATED machine {}; this says nothing about any hardware", options.asked.sim));
  for (const auto& [name, value] : setting.command.environment) setenv(name.c_str(), value.c_str(), 1);
  fcntl(setting.world.get(), F_SETFD, 0);
  auto words = options.words;
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers.front(), pointers.data());
  fail("cannot run {}: {}", words.front(), system_message());
}

}  // namespace

Subcommand add_exec_command(CLI::App& app) {
  CLI::App& parser =
      *app.add_subcommand("exec", "Run a program that links the shared CUDA runtime on a simulated machine");
  const auto options = std::make_shared<ExecOptions>();
  add_machine(parser, options->asked);
  parser.get_option("--sim")->required();
  parser.add_option("PROGRAM", options->words, "The program and its arguments, after --")->required();
  return {parser, [options] { return execute(*options); }};
}

}  // namespace cts
