#include "cli/generated.hpp"
#include "results/report/terminal.hpp"

namespace cts {

Subcommand add_generate_command(CLI::App& app) {
  using Generator = std::string (*)(const CLI::App&);
  static const std::map<std::string, Generator> generators{
      {"reference", reference_page}, {"man", man_page}, {"completion", bash_completion}};
  CLI::App& parser = *app.add_subcommand("generate", "Print a file that is made from the code's tables");
  const auto what = std::make_shared<std::string>();
  parser.group("");
  parser.add_option("WHAT", *what, "reference, man or completion")->required();
  const auto print = [what, &app] {
    if (!generators.contains(*what)) fail("generate makes reference, man or completion, and not {}", shell_word(*what));
    emit(generators.at(*what)(app));
    return ExitCode::green;
  };
  return {parser, print};
}

}  // namespace cts
