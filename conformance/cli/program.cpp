#include "cli/program.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "cli/exit_codes.hpp"
#include "cli/generated.hpp"
#include "features/commands.hpp"
#include "features/explore/exploration.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

// The driver and a sweep over many GPUs take more than some shells allow. The hard limit stays as it is.
void raise_low_descriptor_limit() {
  constexpr rlim_t usual = 1024;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= usual) return;
  limit.rlim_cur = std::min(usual, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Nobody may be reading, as after `| head`, and the reports must still be written. A standard descriptor that is closed
// would be given to the next file, so one that cannot be written takes its place.
void survive_closed_output() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) checked(open("/dev/null", O_RDONLY), "open /dev/null");
  }
  std::signal(SIGPIPE, [](int /*number*/) {});  // Unlike ignoring it, this is not passed on to other programs.
}

void run_case_or_walk(const CaseInfo& info, int repeat, const Plan& plan, const Target& target,
                      const ResultsFolder& folder) {
  if (info.shape != Shape::walk) return run_case(info, repeat, plan, target, folder);
  run_walks(info, repeat, plan, target, folder);
}

// --help lists them in this order.
std::vector<Subcommand> add_commands(CLI::App& app, const std::vector<std::string>& line) {
  const ReplayMaker replays{find_replays, make_replay};
  std::vector<Subcommand> commands;
  const auto group = [&](const char* title, std::initializer_list<Subcommand> members) {
    for (const Subcommand& command : members) {
      command.parser.group(title);
      command.parser.footer("Exit codes:\n  " + joined(exit_code_lines(command.parser.get_name()), "\n  "));
      commands.push_back(command);
    }
  };
  group("Check a node, your program or the driver",
        {add_doctor_command(app), add_trace_command(app), add_run_command(app, run_case_or_walk, replays)});
  group("Understand and report a result", {add_explain_command(app), add_judge_command(app, judge_if_traces),
                                           add_report_command(app, report_if_trace), add_share_command(app)});
  group("Look further", {add_pair_command(app), add_explore_command(app), add_exec_command(app),
                         add_platform_command(app), add_list_command(app)});
  group("Keep baselines, and accept machines", {add_record_command(app), add_compare_command(app, assess_bundle),
                                                add_certify_command(app, line), add_verify_command(app)});
  group("For contributors", {add_faults_command(app, run_case_or_walk), add_claims_command(app)});
  commands.push_back(add_ctest_command(app, run_case_or_walk, replays));
  commands.push_back(add_generate_command(app));
  return commands;
}

ExitCode run_command_line(int count, char** words) {
  const std::vector<std::string> line{words, words + count};
  CLI::App app{"The conformance suite for CUDA inter-process sharing and peer access.", "ipc-cts"};
  app.set_version_flag("--version", "ipc-cts " + version());
  app.require_subcommand(0, 1);
  const std::vector<Subcommand> commands = add_commands(app, line);
  app.footer("`ipc-cts COMMAND --help` gives a command's options and exit codes.");
  const Subcommand* chosen = nullptr;
  // With this kind of callback, CLI11 reads only the variables of the command that is named.
  for (const Subcommand& command : commands) command.parser.parse_complete_callback([&] { chosen = &command; });
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::green : answer_mistake(line, error.what());
  }
  if (chosen == nullptr) fail("name a command; `ipc-cts --help` lists them");
  const ExitCode code = chosen->action();
  if (chosen->answer == AnswerIs::on_screen) require_all_said();
  return code;
}

}  // namespace

int run_program(int count, char** words) try {
  survive_closed_output();
  raise_low_descriptor_limit();
  return static_cast<int>(run_command_line(count, words));
} catch (const std::exception& error) {
  complain(error.what());
  return static_cast<int>(code_for_no_answer({words, words + count}));
}

}  // namespace cts
