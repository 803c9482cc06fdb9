#include "features/commands.hpp"
#include "features/doctor/examination.hpp"
#include "features/doctor/formats.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

struct DoctorOptions {
  DoctorRequest request;
  DoctorFormat format = DoctorFormat::text;
};

// It is read apart from the rest of the line, which may be wrong.
DoctorFormat format_in(const std::vector<std::string>& line) {
  std::optional<DoctorFormat> format;
  for (std::size_t at = 1; at < line.size() && contains(line, "doctor"); ++at) {
    if (line[at - 1] == "--format") format = named<DoctorFormat>(line[at]);
    if (line[at].starts_with("--format=")) format = named<DoctorFormat>(line[at].substr(line[at].find('=') + 1));
  }
  return format.value_or(DoctorFormat::text);
}

void print_as(DoctorFormat format, const DoctorVerdict& answer) {
  switch (format) {
    case DoctorFormat::text: return print_verdict(answer);
    case DoctorFormat::line: return emit(verdict_line(answer));
    case DoctorFormat::json: return emit(verdict_json(answer));
    case DoctorFormat::prometheus: return emit(verdict_prometheus(answer));
    case DoctorFormat::nagios: return emit(verdict_nagios(answer));
  }
}

// Nagios takes 2 for a broken node.
ExitCode exit_code_of(Health health, DoctorFormat format) {
  if (format == DoctorFormat::nagios) return static_cast<ExitCode>(health);
  if (health == Health::works) return ExitCode::green;
  return health == Health::unknown ? ExitCode::unjudged : ExitCode::red;
}

ExitCode execute(DoctorOptions options, const CLI::App& parser) {
  if (parser.count("--timeout") > 0) options.request.step_timeout = options.request.asked.timeout;
  const auto show = [&](const DoctorVerdict& answer) { print_as(options.format, answer); };
  return exit_code_of(examine(options.request, show), options.format);
}

}  // namespace

Subcommand add_doctor_command(CLI::App& app) {
  CLI::App& parser =
      *app.add_subcommand("doctor", "Say whether NCCL, PyTorch and others would work here, and if not, why");
  const auto options = std::make_shared<DoctorOptions>();
  DoctorRequest& request = options->request;
  request.asked.timeout = 30;
  add_text(parser, "--for", request.clients, "CLIENT,...", "Report on these clients, which must work as they are");
  add_text(parser, "--require", request.requirements, "LIST", "Degraded without these: " + requirement_list);
  add_number(parser, "--min-bandwidth", request.least_bandwidth, "GBPS", {1e-6, 1e6},
             "Degraded if a copy between two GPUs is slower");
  add_text(parser, "--out", request.folder, "DIR", "A new folder for the results (nothing is written without it)");
  add_choice(parser, "--format", options->format, "text (the default), line, json, prometheus or nagios");
  add_timeout(parser, request.asked, "The deadline for starting CUDA (30) and for each call (5)");
  add_fault(parser, request.asked);
  add_target(parser, request.asked);
  add_verbose(parser);
  // People act on what it says of a machine, so a stray variable must not make it say that of another, or write.
  read_variables(parser, {"--sim", "--fault", "--out"});
  return {parser, [options, &parser] { return execute(*options, parser); }};
}

ExitCode answer_mistake(const std::vector<std::string>& command_line, const std::string& mistake) {
  if (const DoctorFormat format = format_in(command_line); format != DoctorFormat::text)
    print_as(format, verdict_without_results(mistake, {}, {}));
  return code_for_no_answer(command_line);
}

ExitCode code_for_no_answer(const std::vector<std::string>& command_line) {
  return exit_code_of(Health::unknown, format_in(command_line));
}

}  // namespace cts
