#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/explain/explanation.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

struct ExplainOptions {
  std::string subject;
  std::string toolkit;
  std::vector<std::string> libraries;
};

// People paste "cudaFree()" from their code, and "memory.open_twice/third_close" from a report.
std::string bare_name(const std::string& pasted) {
  constexpr std::size_t longest = 200;
  if (pasted.size() > longest) fail("explain takes one name, of at most {} characters", longest);
  return trimmed(pasted.substr(0, pasted.find_first_of("(/")));
}

[[noreturn]] void refuse_unknown(const std::string& pasted, const Knowledge& known) {
  constexpr std::size_t most_suggested = 8;
  std::vector<std::string> names;
  for (const Subject& subject : known.subjects_like(bare_name(pasted))) add_once(names, subject.name);
  fail("{} is no call, error, case, claim, rule or client that the suite knows. {}", shell_word(pasted),
       names.empty() ? "`ipc-cts list` shows the cases" : "Did you mean: " + joined_briefly(names, most_suggested));
}

ExitCode execute(const ExplainOptions& options) {
  const std::string name = bare_name(options.subject);
  const Knowledge known{Installation::with_cases(options.libraries), toolkit_to_quote(options.toolkit)};
  const auto subjects = known.subjects_named(name);
  if (subjects.empty()) refuse_unknown(options.subject, known);
  for (const Subject& subject : subjects) {
    if (subject != subjects.front()) say("\n");
    print_explanation(subject, known);
  }
  return ExitCode::green;
}

}  // namespace

Subcommand add_explain_command(CLI::App& app) {
  CLI::App& parser =
      *app.add_subcommand("explain", "Look up a call, an error, a case, a claim, a rule or a client; needs no GPU");
  const auto options = std::make_shared<ExplainOptions>();
  add_text(parser, "NAME", options->subject, "", "Such as cudaIpcOpenMemHandle, cudaErrorInvalidValue or nccl")
      ->required();
  add_toolkit(parser, options->toolkit);
  add_libraries(parser, options->libraries);
  read_variables(parser);
  return {parser, [options] { return execute(*options); }};
}

}  // namespace cts
