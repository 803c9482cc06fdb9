#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/explain/explanation.hpp"
#include "features/explain/pasted_line.hpp"

namespace cts {
namespace {

struct ExplainOptions {
  std::vector<std::string> words;
  std::string toolkit;
  std::vector<std::string> libraries;
  bool verbose = false;
};

// People paste "cudaFree()" from their code, and "memory.open_twice/third_close" from a report.
std::string bare_name(const std::string& pasted) { return trimmed(pasted.substr(0, pasted.find_first_of("(/"))); }

[[noreturn]] void refuse_unknown(const std::string& pasted, const Knowledge& known) {
  constexpr std::size_t most_suggested = 8;
  constexpr std::size_t longest_name = 200;
  if (pasted.size() > longest_name || words_of(pasted).size() > 2)
    fail(
        "that text has no error of CUDA in it. If it is from NCCL, set NCCL_DEBUG=WARN and give the line that says "
        "\"Cuda failure\"");
  std::vector<std::string> names;
  for (const Subject& subject : known.subjects_like(bare_name(pasted))) add_once(names, subject.name);
  fail("{} is no call, error, case, claim, rule or client that the suite knows. {}", shell_word(pasted),
       names.empty() ? "`ipc-cts list` shows the cases" : "Did you mean: " + joined_briefly(names, most_suggested));
}

ExitCode execute(const ExplainOptions& options) {
  const Knowledge known{Installation::with_cases(options.libraries), toolkit_to_quote(options.toolkit)};
  const std::string line = joined(options.words, " ");
  const bool is_one_name = words_of(line).size() == 1;
  std::string call = call_in(line, known);
  auto subjects = known.subjects_named(bare_name(line));
  const CudaError* error = is_one_name && !subjects.empty() ? nullptr : error_in(line, known);
  if (error != nullptr) subjects = {{Topic::error, error->names.front()}};

  // In CALL ERROR, the error must be known, and the call need not be.
  const bool is_pair = options.words.size() == 2 && options.words.front().starts_with("cu") &&
                       options.words.front().size() > std::string_view{"cuda"}.size() &&
                       known.error_named(options.words.front()) == nullptr;
  if (is_pair && error == nullptr) refuse_unknown(options.words.back(), known);
  if (is_pair && call.empty()) call = bare_name(options.words.front());

  if (subjects.empty() && !is_one_name && !call.empty()) subjects = {{Topic::call, call}};
  if (subjects.empty()) refuse_unknown(line, known);
  print_explanation(subjects, {call, line}, known, options.verbose ? AnswerLength::verbose : AnswerLength::brief);
  return ExitCode::green;
}

}  // namespace

Subcommand add_explain_command(CLI::App& app) {
  CLI::App& parser =
      *app.add_subcommand("explain", "Give an error's causes and fixes, or look up a name; needs no GPU");
  const auto options = std::make_shared<ExplainOptions>();
  parser
      .add_option("WHAT", options->words,
                  "[CALL] ERROR, by name, number or pasted line; or a call, case, claim, rule or client")
      ->type_name("")
      ->required();
  parser.add_flag("--verbose", options->verbose, "Show all, with the quoted documentation");
  add_toolkit(parser, options->toolkit);
  add_libraries(parser, options->libraries);
  read_variables(parser);
  return {parser, [options] { return execute(*options); }};
}

}  // namespace cts
