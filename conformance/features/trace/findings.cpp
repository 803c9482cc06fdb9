#include "features/trace/findings.hpp"

#include "base/text.hpp"
#include "features/trace/judge/kernel.hpp"
#include "reproducer/script/findings.hpp"

namespace cts::trace {
namespace {

std::string name_of_result(int code, const std::string& function) {
  static const std::vector<std::pair<int, std::string>> names{
#include "result_names.inc"
  };
  for (const auto& [number, name] : names) {
    if (number == code && name.starts_with("cuda") == function.starts_with("cuda")) return name;
  }
  return fmt::format("error {}", code);
}

class Wording {
 public:
  Wording(const Judgement& judgement, const std::set<std::string>& denied_pidfd, Places& places, TraceReport& report)
      : logs_(judgement.logs), denied_pidfd_(denied_pidfd), places_(places), report_(report) {
    for (std::size_t index = 0; index < logs_.size(); ++index) {
      const Log& log = logs_[index];
      if (log.calls == 0) continue;
      beginnings_.try_emplace(log.identity.clock, log.identity.started);
      numbers_[index] = report.processes.size();
      TracedProcess process{log.identity.pid, {}, label_of(log), valid_utf8(log.identity.program.data())};
      if (log.identity.rank >= 0) process.rank = log.identity.rank;
      if (log.progress.exited_at.is_set()) process.state = ProcessState::exited;
      if (log.is_running) process.state = ProcessState::running;
      process.records = log.calls;
      report.processes.push_back(process);
      report.is_simulated |= log.identity.is_simulated != 0;
      if (report.fault.empty()) report.fault = valid_utf8(log.identity.fault.data());
    }
  }

  ShownCall shown(const Call& call) {
    const Log& log = logs_[call.log];
    ShownCall one{numbers_.at(call.log), static_cast<double>(call.time - beginnings_.at(log.identity.clock)) / 1e9,
                  log.name(call.function), short_name(log.name(call.kernel))};
    if (call.result && call.function != 0) one.result = name_of_result(*call.result, one.function);
    one.has_failed = call.result.value_or(0) != 0;
    one.moment = {call.log, call.time};
    one.stack = places_.stack_of(call, log);
    return one;
  }

  TraceFinding finding_of(const Breach& breach, const CallerRule& rule) {
    TraceFinding finding{breach.rule, rule.severity, Blame::program,      replaced(rule.finding, "{}", breach.object),
                         rule.says,   breach.count,  {shown(breach.call)}};
    finding.message[0] = static_cast<char>(std::toupper(finding.message[0]));
    finding.calls[0].is_the_mistake = true;
    // However the documentation words it, it is an error once a call has failed for it.
    if (breach.explains_failure && rule.kind != RuleKind::advisory) finding.severity = FindingSeverity::error;
    finding.severity = std::min(finding.severity, breach.at_most);
    if (breach.explains_failure && is_made_by(finding.calls[0], rule.probed_by))
      finding.severity = FindingSeverity::note;
    // That two GPUs are not peers is only the refusal's word, until the machine has been asked.
    if (!breach.is_sure || breach.rule == id_of(CallRule::call_refused) ||
        breach.rule == id_of(CallRule::peer_not_peers))
      finding.blame = Blame::unknown;
    if (breach.rule == id_of(CallRule::fabric_no_channel)) finding.blame = Blame::environment;
    if (breach.obstacle) put_down_to_environment(breach, finding);
    if (breach.deviation != nullptr) {
      finding.blame = Blame::platform;
      finding.deviation = breach.deviation;
      finding.message += fmt::format(" That is the known deviation {}.", breach.deviation);
    }
    for (const Call& other : breach.others) finding.calls.push_back(shown(other));
    const auto is_of_cache = [&](const ShownCall& call) {
      return call.is_the_mistake || is_made_by(call, rule.cached_by);
    };
    if (finding.calls.size() > 1 && !breach.has_later_use && std::ranges::all_of(finding.calls, is_of_cache)) {
      finding.severity = FindingSeverity::note;
      finding.fix = "Nothing, unless memory runs out: a library keeps the import in a cache, and did not use it again.";
    }
    std::ranges::stable_sort(finding.calls, {}, &ShownCall::seconds);
    return finding;
  }

  // Repeats are those at one place, in whichever process. A frequent call may have no place, and then fits any.
  void add(const TraceFinding& finding) {
    for (TraceFinding& first : report_.findings) {
      const ShownCall& one = first.mistake();
      const ShownCall& other = finding.mistake();
      const auto obstacle_of = [](const TraceFinding& of) {
        return of.advice ? of.advice->obstacle : Obstacle::unknown;
      };
      if (std::tie(first.rule, first.severity, one.function) ==
              std::tie(finding.rule, finding.severity, other.function) &&
          obstacle_of(first) == obstacle_of(finding) &&
          (other.stack.frames.empty() || (one.stack.caller.text() == other.stack.caller.text() &&
                                          first.suppressed_because == finding.suppressed_because))) {
        first.count += finding.count;
        return;
      }
    }
    report_.findings.push_back(finding);
  }

 private:
  // Whether a filter denies the call is known only if it also held the `trace` command.
  void put_down_to_environment(const Breach& breach, TraceFinding& finding) const {
    const auto& gpus = logs_[breach.others.empty() ? breach.call.log : breach.others.front().log].gpus;
    finding.advice = advice_on(*breach.obstacle, "the two processes", gpus.empty() ? "" : gpus.front());
    const bool is_sure =
        breach.obstacle != Obstacle::seccomp || denied_pidfd_.contains(logs_[breach.call.log].path.filename());
    if (is_sure) finding.blame = Blame::environment;
    if (is_sure && finding.severity == FindingSeverity::warning) finding.severity = FindingSeverity::error;
    finding.message = fmt::format("An import failed, {}because {}.", is_sure ? "" : "perhaps ", finding.advice->cause);
    finding.fix = "To mend it:\n" + finding.advice->remedy();
    finding.fix.pop_back();
  }

  static bool is_made_by(const ShownCall& call, const std::vector<std::string>& libraries) {
    const auto is_in = [](const SourcePlace& frame, const std::string& part) {
      return frame.library.find(part) != std::string::npos;
    };
    return std::ranges::find_first_of(call.stack.frames, libraries, is_in) != call.stack.frames.end();
  }

  const std::vector<Log>& logs_;
  const std::set<std::string>& denied_pidfd_;
  Places& places_;
  TraceReport& report_;
  std::map<Word, Time> beginnings_;
  std::map<std::size_t, std::size_t> numbers_;
};

void add_remarks(const Judgement& judgement, bool lacks_pidfd_getfd, std::vector<std::string>& remarks) {
  std::vector<std::string> unseen;
  const auto add = [&](std::size_t count, const char* noun, std::string_view text) {
    if (count > 0) unseen.push_back(replaced(std::string{text}, "{}", counted(count, noun)));
  };
  add(judgement.kernels, "", "which bytes kernels read and write");
  add(judgement.kernels_without_arguments, "kernel", "the arguments of {}");
  add(judgement.graphs, "time", "the work inside a graph, which was launched {}");
  add(judgement.undecided_races, "possible race", "whether a kernel or a flag prevented {}");
  add(judgement.taken_as_finished, "queued operation", "the end of {}, which a flag or a callback may have told of");
  add(judgement.imports_from_other_hosts, "import", "the other end of {} from another host");
  add(judgement.unopened_exports, "export", "any importer of {}");
  if (!unseen.empty()) remarks.push_back("Not seen: " + joined(unseen, "; ") + ".");
  if (const Advice advice = advice_on(Obstacle::seccomp, "", "");
      lacks_pidfd_getfd && judgement.has_unopened_descriptor)
    remarks.push_back(fmt::format("A descriptor was exported and never imported, and {}. For Docker: {}.", advice.cause,
                                  advice.docker));
  if (std::ranges::any_of(judgement.logs, [](const Log& log) { return log.progress.has_own_cupti.is_set(); }))
    remarks.emplace_back(
        "The program has a profiler that needs CUPTI, such as torch.profiler. It sees no GPU work while traced.");
}

// Once CUDA has done what no mistake explains, what the program does next may only follow from that.
void doubt_later_mistakes(TraceReport& report) {
  const auto host_of = [&](const TraceFinding& one) { return report.logs[one.mistake().moment.first].identity.clock; };
  for (TraceFinding& later : report.findings) {
    const auto may_cause_it = [&](const TraceFinding& one) {
      const bool is_unexplained =
          one.rule == id_of(CallRule::call_refused) || one.rule == id_of(CallRule::export_reused_handle);
      return is_unexplained && one.severity != FindingSeverity::note && host_of(one) == host_of(later) &&
             one.mistake().seconds <= later.mistake().seconds;
    };
    const auto cause = std::ranges::find_if(report.findings, may_cause_it);
    const bool is_of_flags = later.rule.find("flags") != std::string::npos;  // No earlier call gave it those.
    if (later.blame != Blame::program || is_of_flags || cause == report.findings.end()) continue;
    later.blame = Blame::unknown;
    later.message += fmt::format(" That may follow from the {} before it.", cause->rule);
  }
}

// The logs of the commands that a seccomp filter denied pidfd_getfd, by name.
std::set<std::string> logs_without_pidfd_getfd(const std::vector<TraceFolder>& folders) {
  std::set<std::string> names;
  for (const TraceFolder& folder : folders) {
    for (const CommandRecord& command : folder.commands()) {
      if (command.lacks_pidfd_getfd) names.insert(command.logs.begin(), command.logs.end());
    }
  }
  return names;
}

std::vector<fs::path> logs_in(const std::vector<TraceFolder>& folders) {
  std::map<fs::path, fs::path> files;  // by name, so that a copy of a folder adds nothing
  for (const TraceFolder& folder : folders) {
    for (const fs::path& file : folder.log_files()) files.emplace(file.filename(), file);
  }
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const auto& [name, path] : files) paths.push_back(path);
  return paths;
}

}  // namespace

void end_with_traced_refusal(script::Script& script, int code) {
  const bool is_driver = gives_driver_result(*script.steps.back().as<script::Call>());
  end_with_refusal(script, {name_of_result(code, is_driver ? "cu" : "cuda"), code});
}

std::string ShownCall::action() const {
  if (function.empty()) return "the process ends";
  return kernel.empty() ? function : "launch of " + kernel;
}

void add_gaps_of_commands(const TraceFolder& folder, std::vector<std::string>& gaps) {
  for (const CommandRecord& command : folder.commands()) {
    if (!command.damage.empty()) gaps.push_back(command.damage);
    for (const std::string& name : command.logs) {
      if (!fs::exists(folder.logs() / name))
        gaps.push_back(fmt::format("{} is missing.", (folder.logs() / name).string()));
    }
    for (const int pid : command.untraced_pids) {
      gaps.push_back(
          fmt::format("The process with pid {} used CUDA and was not traced. It may have lost "
                      "CUDA_INJECTION64_PATH to another tool, or be of a user who may not write in the folder.",
                      pid));
    }
  }
  if (const std::size_t running = folder.running_commands())
    gaps.push_back(fmt::format("The job has not ended: {} of it still running.", counted(running, "`trace` command")));
  for (const fs::path& file : entries_of(folder.logs())) {
    if (file.extension() == ".partial")
      gaps.push_back(fmt::format("A process could not begin its log, {}.", file.string()));
  }
}

TraceReport report_on(const std::vector<TraceFolder>& folders, const Claims& claims, const Suppressions& suppressions,
                      Places& places) {
  TraceReport report;
  for (const TraceFolder& folder : folders) {
    add_gaps_of_commands(folder, report.gaps);
    places.load(folder.places());
  }
  Judgement judgement = judge_logs(logs_in(folders));
  const auto denied_pidfd = logs_without_pidfd_getfd(folders);
  std::stable_partition(judgement.breaches.begin(), judgement.breaches.end(),
                        [](const Breach& breach) { return breach.call.stack != 0; });
  Wording wording{judgement, denied_pidfd, places, report};
  std::set<std::string> used;
  for (const Breach& breach : judgement.breaches) {
    TraceFinding finding = wording.finding_of(breach, claims.rules.at(breach.rule));
    for (const Suppression& entry : suppressions.entries) {
      const auto matches = [&](const ShownCall& call) { return entry.matches(finding.rule, call.stack); };
      if (std::ranges::none_of(finding.calls, matches)) continue;
      finding.suppressed_because = entry.reason;
      used.insert(entry.place);
    }
    wording.add(finding);
  }
  std::ranges::stable_sort(report.findings, std::greater{}, [](const TraceFinding& finding) {
    return std::pair{finding.counts(), finding.severity};
  });
  for (const Call& call : judgement.unfinished) report.unfinished.push_back(wording.shown(call));
  for (const auto& [log, call] : judgement.last_calls) {
    if (std::ranges::find(judgement.unfinished, log, &Call::log) == judgement.unfinished.end())
      report.last_calls.push_back(wording.shown(call));
  }
  report.gaps.insert(report.gaps.end(), judgement.gaps.begin(), judgement.gaps.end());
  if (report.processes.empty() && report.gaps.empty()) {
    report.gaps.emplace_back(
        "No process used CUDA under the capture. One that is started in a container, or by a daemon "
        "or another tool, needs the variables of `ipc-cts trace --print-env`. Under --sim, link the shared runtime.");
  }
  add_remarks(judgement, !denied_pidfd.empty(), report.remarks);
  for (const Suppression& entry : suppressions.entries) {
    if (!used.contains(entry.place)) report.remarks.push_back(entry.place + ": this suppression matched nothing.");
  }
  report.shared_buffers = judgement.shared_buffers;
  report.shared_events = judgement.shared_events;
  report.verdict = report.gaps.empty() ? TraceVerdict::clean : TraceVerdict::unknown;
  if (std::ranges::any_of(report.findings, &TraceFinding::counts)) report.verdict = TraceVerdict::findings;
  report.logs = std::move(judgement.logs);
  doubt_later_mistakes(report);
  return report;
}

}  // namespace cts::trace
