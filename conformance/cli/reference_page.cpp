// docs/reference.md. It has no spare words, since the whole manual must stay short.
#include "capture/log_format.hpp"
#include "cli/exit_codes.hpp"
#include "cli/generated.hpp"
#include "features/certify/manifest.hpp"
#include "features/doctor/formats.hpp"
#include "features/trace/folder.hpp"
#include "results/diagnosis/cause_summaries.hpp"
#include "results/storage/installation.hpp"

namespace cts {
namespace {

std::string reference_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const auto& cell : cells) row += (row.size() == 1 || cell.empty() ? "" : " ") + cell + "|";
  return row + "\n";
}

std::string reference_head(const std::vector<std::string>& titles) {
  std::string text = "\n" + reference_row(titles) + "|";
  for (std::size_t column = 0; column < titles.size(); ++column) text += "---|";
  return text + "\n";
}

std::string as_code(std::string_view text) { return fmt::format("`{}`", text); }

std::string option_marks(const CLI::Option& option) {
  return std::string{option.get_envname().empty() ? "" : "†"} + (option.get_required() ? "‡" : "");
}

std::string option_row(const CLI::Option& option, const std::string& marks) {
  return reference_row({as_code(option_usage(option)) + marks, option.get_description()});
}

std::string commands_section(const CLI::App& app) {
  std::map<std::string, int> uses;  // by the option's row
  for (const CLI::App* command : shown_commands(app)) {
    for (const CLI::Option* option : shown_options(*command)) ++uses[option_row(*option, "")];
  }
  std::vector<std::string> variables;
  variables.reserve(options_with_variables.size());
  for (const char* option : options_with_variables) variables.push_back(as_code(variable_for(option)));
  std::string text = fmt::format(
      "\n## Commands\n\n‡ marks what is required. † marks an option that the command also reads from its variable. "
      "Under `ctest`, all are read: {}.\n",
      joined(variables));
  for (const CLI::App* command : shown_commands(app)) {
    std::string rows;
    std::vector<std::string> shared;
    for (const CLI::Option* option : shown_options(*command)) {
      if (uses.at(option_row(*option, "")) > 1) {
        shared.push_back(as_code(option->get_name()) + option_marks(*option));
      } else {
        rows += option_row(*option, option_marks(*option));
      }
    }
    text += fmt::format("\n### {}\n\n{}.{}\n{}", command->get_name(), command->get_description(),
                        shared.empty() ? "" : " It takes the shared options " + joined(shared) + ".",
                        rows.empty() ? "" : reference_head({"Option", "Meaning"}) + rows);
  }
  text += "\n### Shared options\n" + reference_head({"Option", "Meaning"});
  for (const auto& [row, count] : uses) text += count > 1 ? row : "";
  return text;
}

std::string exit_codes_section() {
  std::string text =
      fmt::format("\n## Exit codes\n\n{}\n{}", common_exit_code, reference_head({"Command", "0", "1", "2", "Also"}));
  for (const ExitCodes& row : exit_codes) {
    const std::string commands = row.commands.empty() ? "Others" : as_code(joined(row.commands, "`, `"));
    text += reference_row({commands, row.meanings[0], row.meanings[1], row.meanings[2], row.other});
  }
  return text;
}

std::string causes_section() {
  std::string text =
      "\n## Causes\n\nA diagnosis names these. Those that need several GPUs have met only simulated machines.\n" +
      reference_head({"Id", "Evidence", "What to try"});
  for (const CauseSummary& cause : cause_summaries)
    text += reference_row({as_code(cause.id), std::string{cause.says}, std::string{cause.remedy}});
  return text;
}

std::string rules_section(const Claims& claims) {
  std::string text =
      "\n## Rules\n\n`trace` checks all but those marked †. `ipc-cts explain RULE` gives the whole rule.\n" +
      reference_head({"Id", "Rule"});
  for (const auto& [id, rule] : claims.rules) {
    const auto end = rule.says.find(". ");
    text += reference_row({as_code(id) + (rule.unseen.empty() ? "" : "†"),
                           end == std::string::npos ? rule.says : rule.says.substr(0, end + 1)});
  }
  return text;
}

std::string clients_section(const std::vector<Client>& clients) {
  std::string text =
      "\n## Clients\n\n`doctor --for` and `explain` take these.\n" + reference_head({"Name", "Project", "Checked by"});
  for (const Client& client : clients) {
    text += reference_row({as_code(client.name), fmt::format("[{}](https://{})", client.title, client.repository),
                           client.checked_by_running.empty() ? "reading" : "running " + client.checked_by_running});
  }
  return text;
}

struct StoredFormat {
  const char* file;
  int number;
  const char* holds;
};

std::string formats_section() {
  const std::vector<StoredFormat> formats{
      {"`plan.json`", results_format, "A run's options, platform and cases"},
      {"`journals/CASE.jsonl`", results_format, "What the processes saw, unjudged"},
      {"`traces/CASE.jsonl`", 1, "A case's CUDA calls"},
      {"`scripts/CASE.json`", results_format, "What a walk found, or a replay plays"},
      {"`results.json`", results_format, "The verdicts and the diagnosis"},
      {"`reached.json`", 1, "What `explore` covered"},
      {"`manifest.json`", bundle_format, "A bundle's programs, node and certificate"},
      {"`doctor --format json`", doctor_format_number, "A node's verdict"},
      {"`findings.json`", trace::trace_format, "A trace's verdict and findings"},
      {"`logs/` of a trace", capture::log_format, "Each process's calls, in binary"},
      {"`trace.json`, `places.json`", trace::trace_format, "A trace's marker, and its source lines"},
      {"Expected files", expected_format, "A platform's outcomes"},
      {"`known-deviations.toml`", expected_format, "Understood contradictions of the documentation"},
      {"`required-cases.toml`", 2, "What a certificate needs"},
      {"Suppression files", 1, "Accepted findings"},
      {"Machine files", 1, "A simulated machine"},
      {"Claim and client files", 1, "Promises, and who needs them"}};
  std::string text = "\n## Formats\n" + reference_head({"File", "Format", "Holds"});
  for (const StoredFormat& one : formats) text += reference_row({one.file, std::to_string(one.number), one.holds});
  return text;
}

}  // namespace

std::string reference_page(const CLI::App& app) {
  const Expectations expectations = Installation{}.expectations();
  return "# Reference\n\n`ipc-cts generate reference` prints this page.\n" + commands_section(app) +
         exit_codes_section() + causes_section() + rules_section(expectations.claims) +
         clients_section(expectations.clients) + formats_section();
}

}  // namespace cts
