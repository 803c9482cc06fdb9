#include "features/commands.hpp"
#include "features/trace/blame.hpp"
#include "features/trace/job.hpp"
#include "results/report/terminal.hpp"

namespace cts::trace {
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

struct TraceOptions {
  Plan asked;
  std::string out;
  std::string suppress;
  Word max_size = capture::default_log_bytes;
  bool print_env = false;
  std::vector<std::string> words;
};

ExitCode code_of(TraceVerdict verdict) {
  if (verdict == TraceVerdict::clean) return ExitCode::green;
  return verdict == TraceVerdict::findings ? ExitCode::red : ExitCode::unjudged;
}

void write_results(const TraceReport& report, const Places& places, const TraceFolder& folder) {
  write_file(folder.places(), places.stored_form());
  write_reports(report, folder.path());
}

// The ranks of one job agree on a name without asking each other. A rank that traces twice takes the next.
fs::path default_folder() {
  const std::string job = CommandRecord::of_this_process().job;
  if (job.empty()) return ResultsFolder::named_by_time().path();
  for (int number = 1;; ++number) {
    const TraceFolder folder{fmt::format("ipc-cts-results/job-{}-{}", job, number)};
    if (folder.awaits_this_rank()) return folder.path();
  }
}

Setting setting_for(const TraceOptions& options, const Installation& installation) {
  if (!options.asked.fault.empty()) find_fault(installation.faults(), options.asked.fault);
  Setting setting = setting_for_user_program(installation, options.asked);
  Environment& variables = setting.command.environment;
  variables[capture::size_variable] = std::to_string(options.max_size);
  if (!options.asked.sim.empty()) {
    variables["LD_PRELOAD"] = "libipc-cts-trace-preload.so:" + variables["LD_PRELOAD"];
    return setting;
  }
  const std::string other = environment(injection_variable);
  if (!other.empty() && !options.print_env && other != installation.trace_library())
    fail("{} is set to {}, and CUDA loads only one tool. Unset it, or run without that tool", injection_variable,
         other);
  if (!fs::exists(installation.trace_library()))
    fail(
        "this build can trace only on the simulator, since its CUDA toolkit had no CUPTI. Install that, and build "
        "again");
  variables[injection_variable] = installation.trace_library();
  return setting;
}

ExitCode run_and_judge(Command command, const Plan& asked, const TraceFolder& folder, const Claims& claims,
                       const Suppressions& suppressions, Descriptor lock) {
  const std::string name = random_name();
  command.environment[capture::command_variable] = name + "-";
  const Descriptor running = folder.begin_command(name);
  lock.close();
  Watcher watcher{folder.logs(), name};
  const int code = run_job(command, watcher);
  lock = folder.lock();
  auto record = CommandRecord::of_this_process();
  record.exit_code = code;
  record.logs = watcher.log_names();
  record.untraced_pids = watcher.untraced_pids();
  record.lacks_pidfd_getfd = lacks_pidfd_getfd();
  folder.store_command(name, record);
  if (folder.running_commands() > 0) {
    complain(fmt::format("the last `trace` command of this job to end will judge {}", folder.path().string()));
    return ExitCode{code};
  }
  Places places;
  TraceReport report = report_on({folder}, claims, suppressions, places);
  const Retrials retrials = retry_refusals(report, asked, Installation{});
  assign_blame(retrials, report);
  if (watcher.descendants() > 0)
    report.remarks.emplace_back(
        "The command has left a process running. If that uses CUDA later, judge the trace again.");
  const std::string text =
      fmt::format("{} Your program exited {}. Trace: {}\n", screen_of(report), code, folder.path().string());
  std::fputs(printable(text).c_str(), stderr);
  write_results(report, places, folder);
  store_retrials(retrials, folder);
  return report.verdict == TraceVerdict::clean ? ExitCode{code} : code_of(report.verdict);
}

ExitCode execute(const TraceOptions& options) {
  if (options.print_env != options.words.empty())
    fail("{}", options.print_env ? "--print-env takes no command" : "name a command after --, or give --print-env");
  const Installation installation;
  const Claims claims = read_claims(installation.data("claims"));
  const Suppressions suppressions =
      options.suppress.empty() ? Suppressions{} : read_suppressions(options.suppress, claims);
  Setting setting = setting_for(options, installation);
  const TraceFolder folder{options.out.empty() ? default_folder() : fs::path{options.out}};
  require_outside(folder.path());
  make_folder(folder.path());
  Descriptor lock = folder.lock();
  folder.create_or_join();
  if (!options.suppress.empty() && try_read(folder.suppressions(), 4 * mebibyte) != suppressions.source)
    write_file(folder.suppressions(), suppressions.source);
  setting.command.environment[capture::folder_variable] = fs::canonical(folder.path());
  setting.command.words = options.words;
  if (!options.print_env)
    return run_and_judge(setting.command, options.asked, folder, claims, suppressions, std::move(lock));
  for (const auto& [name, value] : setting.command.environment) {
    emit(fmt::format("{}={}\n", name, shell_word(value)));
    if (shell_word(value) != value)
      complain(name + " is quoted for a shell. Remove the quotes for Docker's --env-file");
  }
  return ExitCode::green;
}

}  // namespace
}  // namespace cts::trace

namespace cts {

std::optional<ExitCode> judge_if_traces(const std::vector<std::string>& paths, const std::string& suppress) {
  const std::vector<trace::TraceFolder> folders{paths.begin(), paths.end()};
  if (std::ranges::none_of(folders, &trace::TraceFolder::is_trace)) return std::nullopt;
  const trace::TraceFolder& first = folders.front();
  const Claims claims = read_claims(Installation{}.data("claims"));
  const fs::path file = suppress.empty() ? first.suppressions() : fs::path{suppress};
  const auto suppressions =
      suppress.empty() && !fs::exists(file) ? trace::Suppressions{} : trace::read_suppressions(file, claims);
  trace::Places places;
  trace::TraceReport report = report_on(folders, claims, suppressions, places);
  for (const trace::TraceFolder& folder : folders) assign_blame(stored_retrials(folder), report);
  say(screen_of(report) + "\n");
  // A trace that someone has sent may be read-only, and the screen is then the answer.
  if (access(first.path().c_str(), W_OK) == 0) {
    const Descriptor lock = first.lock();
    trace::write_results(report, places, first);
  }
  return trace::code_of(report.verdict);
}

Subcommand add_trace_command(CLI::App& app) {
  CLI::App& parser = *app.add_subcommand("trace", "Run your own program, and find its mistakes in sharing");
  const auto options = std::make_shared<trace::TraceOptions>();
  CLI::Option* out =
      add_text(parser, "--out", options->out, "DIR", "The folder for the trace, which a job's processes may share");
  add_machine(parser, options->asked);
  add_fault(parser, options->asked);
  add_text(parser, "--suppress", options->suppress, "FILE", "Accept the findings that this TOML file lists");
  parser.add_option("--max-size", options->max_size, "The most that each process may log (256M)")
      ->transform(CLI::AsSizeValue{false}.description(""))
      ->check(CLI::Range{trace::Word{64} << 10U, trace::Word{1} << 40U}.description(""))
      ->type_name("SIZE");
  parser
      .add_flag("--print-env", options->print_env, "Print the variables that trace a job which something else starts")
      ->needs(out)
      ->excludes("--sim", "--fault");
  parser.add_option("COMMAND", options->words, "The command and its arguments, after --");
  return {parser, [options] { return trace::execute(*options); }, AnswerIs::in_files};
}

}  // namespace cts
