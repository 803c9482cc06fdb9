// report.md and repro.cu for one finding of a trace.
#include "base/markup.hpp"
#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/trace/blame.hpp"
#include "features/trace/replay/fitting.hpp"
#include "reproducer/bug_report.hpp"
#include "reproducer/script/ordering.hpp"
#include "reproducer/script/program.hpp"
#include "reproducer/script/step_descriptions.hpp"
#include "reproducer/shrink_search.hpp"
#include "results/report/anonymiser.hpp"
#include "results/report/terminal.hpp"
#include "results/report/wording.hpp"
#include "rules/rules.hpp"

namespace cts::trace {
namespace {

using script::Inexpressible;

const TraceFinding& chosen_finding(const TraceReport& report, const ReportRequest& request) {
  const auto weight = [&](const TraceFinding& one) {
    return std::tuple{request.case_id.empty() || one.rule == request.case_id, one.counts(),
                      one.blame == Blame::platform};
  };
  const auto best = std::ranges::max_element(report.findings, {}, weight);
  if (best != report.findings.end() && (request.case_id.empty() ? best->counts() : best->rule == request.case_id))
    return *best;
  if (report.findings.empty() && !report.gaps.empty())
    fail("there is nothing to report, but the trace is incomplete. {}", joined(report.gaps, " "));
  std::vector<std::string> rules;
  for (const TraceFinding& finding : report.findings) add_once(rules, finding.rule);
  fail("there is nothing to report: the trace has no {}{}. For wrong data, use `ipc-cts run --replay` on it",
       request.case_id.empty() ? "error or warning" : "finding of " + shell_word(request.case_id),
       rules.empty() ? "" : ", only " + joined(rules));
}

Platform with_peers_everywhere(std::size_t gpus) {
  Platform platform;
  platform.gpus.resize(gpus);
  platform.peers.assign(gpus, std::vector<bool>(gpus, true));
  return platform;
}

// The calls of the finding as they were made, up to the first that failed.
std::vector<JobCall> calls_of_mistake(const TraceFinding& finding, TracedJob& job) {
  std::set<Id> wanted;
  for (const ShownCall& call : finding.calls) {
    if (!job.wanted.contains(call.moment)) throw Inexpressible{"no script can make one of its calls as the job did"};
    wanted.insert(job.wanted.at(call.moment).begin(), job.wanted.at(call.moment).end());
    if (call.has_failed) break;
  }
  std::vector<JobCall> calls;
  auto latest = static_cast<Id>(job.calls.size());
  std::map<int, int> numbers;
  for (JobCall call : slice_of(job, wanted)) {
    for (int* gpu : call.kind == process_exit ? std::vector<int*>{} : std::vector{&call.gpu, &call.place})
      *gpu = numbers.try_emplace(*gpu, numbers.size()).first->second;
    // A kernel that only reads needs somewhere to write.
    if (call.kind == Kind::launch && call.value == 0) {
      calls.push_back(
          {.kind = Kind::allocate, .process = call.process, .gpu = call.gpu, .size = call.size, .id = ++latest});
      call.other = std::exchange(call.object, latest);
      call.other_offset = std::exchange(call.offset, 0);
    }
    calls.push_back(call);
  }
  job.gpus.resize(numbers.size());
  // Another process must be seen to outlast the last call, or a trace could not tell which came first.
  std::set<Id> gone{calls.back().process};
  for (const JobCall& call : calls) {
    if (call.kind == process_exit) gone.insert(call.process);
  }
  const auto survivor = std::ranges::find_if(calls, [&](const JobCall& call) { return !gone.contains(call.process); });
  if (calls.back().kind == process_exit && survivor == calls.end())
    throw Inexpressible{"it is about the end of the only process"};
  if (calls.back().result == 0 && survivor != calls.end())
    calls.push_back({.kind = Kind::wait_for_gpu, .process = survivor->process, .gpu = survivor->gpu, .id = ++latest});
  return calls;
}

class FindingReport {
 public:
  FindingReport(const ReportRequest& request, const Installation& installation)
      : request_(request),
        installation_(installation),
        claims_(read_claims(installation.data("claims"))),
        retrials_(stored_retrials(TraceFolder{request.folder})),
        report_(judged()),
        finding_(chosen_finding(report_, request)),
        plan_{.sim = retrials_.sim, .fault = retrials_.fault, .platform = retrials_.platform} {
    if (!request.identify) anonymiser_.emplace(names_around(request.folder, plan_));
  }

  ExitCode write() {
    try {
      take_script();
    } catch (const Inexpressible& reason) {
      about_ = fmt::format("There is no reproducer, because {}.", reason.what());
    }
    if (anonymiser_) plan_ = anonymiser_->anonymous(plan_);
    std::optional<script::Program> program;
    if (script_)
      program = program_of(*script_, installation_.data("sources"), remarks(), "native",
                           {{gpus_, std::vector<std::optional<bool>>(gpus_)}});
    for (const std::string& line : report_.banners()) say(line + "\n");
    write_report_files(request_.destination, text(program), program ? program->text : "", about_);
    return request_.shrink && (!script_ || (finding_.blame == Blame::platform && !is_shrunk_)) ? ExitCode::unjudged
                                                                                               : ExitCode::green;
  }

 private:
  TraceReport judged() {
    const TraceFolder folder{request_.folder};
    const auto suppressions =
        fs::exists(folder.suppressions()) ? read_suppressions(folder.suppressions(), claims_) : Suppressions{};
    Places places;
    TraceReport report = report_on({folder}, claims_, suppressions, places);
    assign_blame(retrials_, report);
    return report;
  }

  void take_script() {
    for (const Expectations expectations = installation_.expectations();
         const Deviation& known : expectations.deviations) {
      if (known.id == finding_.deviation)
        throw Inexpressible{"the report of the case `" + split(known.checks.at(0), '/').at(0) +
                            "` has one for this deviation"};
    }
    if (finding_.advice) throw Inexpressible{"it takes the two environments; `ipc-cts pair` tests those"};
    if (finding_.blame != Blame::platform) return take_script_of_mistake();
    script_ = script_of_refusal(finding_, report_, plan_.platform, *retrials_.of(finding_, report_)->fails_after);
    gpus_ = 1 + static_cast<std::size_t>(*gpus_selected_by(*script_).rbegin());
    if (!request_.shrink) return;
    Plan replaying = plan_;
    replaying.launcher = request_.launcher;
    const Shrinking shrinking = shrink_by_replay(*script_, replaying, installation_);
    if (!shrinking.error.empty()) complain(shrinking.error);
    about_ = shrinking.in_words(*script_);
    is_shrunk_ = shrinking.script.has_value();
    if (is_shrunk_) script_ = shrinking.script;
  }

  // Nothing of this is played on a GPU.
  void take_script_of_mistake() {
    std::set<Moment> moments;
    for (const ShownCall& call : finding_.calls) moments.insert(call.moment);
    TracedJob job = read_job(report_.logs, moments);
    const std::vector<JobCall> calls = calls_of_mistake(finding_, job);
    JobSteps steps{calls};
    for (const JobCall& call : calls) steps.add(call, {1, 0, true});
    script::Script script = steps.script(true);
    gpus_ = job.gpus.size();
    if (calls.back().result != 0) end_with_traced_refusal(script, calls.back().result);
    const auto is_its_rule = [&](rules::Rule rule) { return id_of(rule) == finding_.rule; };
    if (calls.back().result == 0 && std::ranges::none_of(all_of<rules::Rule>(), is_its_rule))
      throw Inexpressible{"no call failed, and it is about more than the calls that it lists"};
    if (calls.back().result != 0 && finding_.rule != id_of(CallRule::call_refused) &&
        result_on_reference(script, with_peers_everywhere(gpus_), installation_) != ReplayResult::present)
      throw Inexpressible{"its calls alone, as a script can make them, do not fail in that way on the simulator"};
    about_ = finding_.rule == id_of(CallRule::call_refused) ? "It has not been seen to fail."
             : calls.back().result != 0
                 ? "It has only the calls on the finding's objects."
                 : "CUDA accepted all of its calls, so it may well exit 0. `ipc-cts trace` shows its mistake.";
    script_ = tidied(std::move(script));
  }

  [[nodiscard]] std::string whose() const {
    switch (finding_.blame) {
      case Blame::program: return "This is a mistake of the program, or of a library in it. It is no fault of CUDA.";
      case Blame::environment: return "This comes from how the processes are started. It is no fault of the program.";
      case Blame::platform: return "This is put down to the platform.";
      default: return "It is not known whose fault this is.";
    }
  }

  std::string shown(const std::string& text) { return anonymiser_ ? anonymiser_->without_names(text) : text; }

  std::vector<std::string> remarks() {
    std::vector<std::string> lines = report_.banners();
    lines.push_back(fmt::format("From a trace of a larger program. {} {}", finding_.message, whose()));
    if (finding_.blame == Blame::platform && plan_.platform.simulated.empty())
      lines.push_back("Seen on " + platform_line(plan_.platform) + ".");
    if (finding_.blame == Blame::program) lines.push_back(finding_.fix);
    return lines;
  }

  std::string calls() {
    std::string rows;
    for (const ShownCall& call : finding_.calls) {
      const TracedProcess& process = report_.processes[call.process];
      const std::string action = call.kernel.empty() || request_.identify ? call.action() : "a launch";
      std::vector<std::string> cells{fmt::format("{:.3f} s", call.seconds), std::to_string(call.process + 1),
                                     action + (call.is_the_mistake ? " (here)" : ""), call.result};
      if (request_.identify)
        cells.push_back(fmt::format("{}, {} {}", process.program, process.label, call.stack.caller.text()));
      rows += markdown_row(cells);
    }
    std::vector<std::string> titles{"Time", "Process", "Call", "Result"};
    if (request_.identify) titles.emplace_back("Where");
    return "## In the trace\n\n" + markdown_table(titles, rows);
  }

  std::string documentation() {
    if (finding_.blame != Blame::platform || !script_)
      return "## What to do\n\n" + replaced(shown(finding_.fix), "\n", "\n\n") + "\n\n";
    const std::string function = script_->steps.back().as<script::Check>()->name;
    const auto toolkit = toolkit_to_quote(request_.toolkit);
    std::string text;
    for (const auto& [id, claim] : claims_.by_id) {
      const bool cites_it = !claim.citations.empty() && claim.citations.front().function == function;
      // Most of what is promised of an open is about special cases.
      const bool applies = function.ends_with("IpcOpenMemHandle")
                               ? id == "open.maps" || (id == "open.lazy_peer" && gpus_ > 1)
                               : cites_it;
      if (applies && claim.kind == ClaimKind::integrity) text += promise_of(claim, toolkit);
    }
    return text.empty() ? "" : "## What the documentation says\n\n" + text;
  }

  std::string text(const std::optional<script::Program>& program) {
    std::string text = "# " + as_markdown(shown(finding_.rule + ": " + finding_.message)) + "\n\n";
    for (const std::string& line : report_.banners())
      text += "**" + as_markdown(line) + (line.ends_with('.') ? "" : ".") + " Do not send it to a vendor.**\n\n";
    text += whose() + (finding_.count > 1 ? fmt::format(" It happened {} times.", finding_.count) : "") + "\n\n";
    if (script_ && script_->has_finding()) text += "## Trigger\n\n" + trigger_of(*script_, is_shrunk_) + "\n\n";
    text += calls() + documentation();
    if (script_) text += steps_section(*script_, "FAILED");
    const bool has_platform = plan_.platform.gpu_count() > 0;
    if (has_platform) text += platform_section(plan_, {}, request_.identify);
    text += "## To reproduce\n\n" + about_ + "\n\n";
    if (program)
      text += "The attached `repro.cu` needs only the CUDA toolkit.\n\n" +
              markdown_block(program->build_command + "\n" + (has_platform ? variables_of_run(plan_) : "") + "./repro",
                             "sh") +
              "\n";
    return text + fmt::format("The job was traced with the conformance suite ipc-cts {}.\n", version());
  }

  const ReportRequest& request_;
  const Installation& installation_;
  Claims claims_;
  Retrials retrials_;
  TraceReport report_;
  const TraceFinding& finding_;
  Plan plan_;
  std::optional<Anonymiser> anonymiser_;
  std::optional<script::Script> script_;
  std::size_t gpus_ = 1;
  bool is_shrunk_ = false;
  std::string about_;
};

}  // namespace
}  // namespace cts::trace

namespace cts {

std::optional<ExitCode> report_if_trace(const ReportRequest& request) {
  if (!trace::TraceFolder{request.folder}.is_trace()) return std::nullopt;
  const Installation installation;
  return trace::FindingReport{request, installation}.write();
}

}  // namespace cts
