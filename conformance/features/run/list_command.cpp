#include "features/commands.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

struct ListOptions {
  std::vector<std::string> globs;
  std::vector<std::string> libraries;
  bool json = false;
};

ExitCode execute(const ListOptions& options) {
  const auto cases = matching(Installation::with_cases(options.libraries).cases(), options.globs);
  if (options.json) {
    emit(to_document(cases));
    return ExitCode::green;
  }
  for (const CaseInfo& info : cases) {
    emit(
        fmt::format("{:<38}{:<12}{}\n", info.id, info.disruptive ? "disruptive" : name_of(info.profile), info.summary));
  }
  return ExitCode::green;
}

}  // namespace

Subcommand add_list_command(CLI::App& app) {
  CLI::App& parser = *app.add_subcommand("list", "List the cases");
  const auto options = std::make_shared<ListOptions>();
  add_globs(parser, options->globs);
  add_json(parser, options->json);
  add_libraries(parser, options->libraries);
  read_variables(parser);
  return {parser, [options] { return execute(*options); }};
}

}  // namespace cts
