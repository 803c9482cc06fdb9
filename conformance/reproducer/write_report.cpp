#include "reproducer/write_report.hpp"

#include "base/markup.hpp"
#include "base/text.hpp"
#include "model/schedule.hpp"
#include "reproducer/failure_reproducer.hpp"
#include "reproducer/script/findings.hpp"
#include "reproducer/script/ordering.hpp"
#include "reproducer/script/shrinking.hpp"
#include "reproducer/shrink_search.hpp"
#include "reproducer/walk_finding.hpp"
#include "results/report/anonymiser.hpp"
#include "results/report/concluding.hpp"
#include "results/report/terminal.hpp"
#include "results/storage/trace_file.hpp"

namespace cts {
namespace {

// The case's own journal is enough for a report.
void if_readable(std::string_view part, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& damage) {
    complain(fmt::format("{}; going on without {}", damage.what(), part));
  }
}

// A stored run, as a report may show it. Names are taken out as it is read, so nothing that is made from it has them.
class ReportedRun {
 public:
  ReportedRun(const ReportRequest& request, const Installation& installation)
      : folder_(request.folder), plan_(folder_.read_plan()), expectations_(installation.expectations()) {
    if_readable("the expected file", [&] { expectations_ = stored_expectations(installation, folder_, plan_); });
    if (request.identify) return;
    anonymiser_.emplace(names_around(folder_.path(), plan_));
    plan_ = anonymiser_->anonymous(plan_);
    if (expectations_.file) expectations_.file = anonymiser_->anonymous(*expectations_.file);
  }

  [[nodiscard]] const ResultsFolder& folder() const { return folder_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Claims& claims() const { return expectations_.claims; }

  template <class Part>
  std::vector<Part> without_names(std::vector<Part> parts) {
    if (!anonymiser_) return parts;
    for (Part& part : parts) part = anonymiser_->anonymous(std::move(part));
    return parts;
  }

  std::string without_names(const std::string& text) { return anonymiser_ ? anonymiser_->without_names(text) : text; }

  std::vector<Record> journal(const std::string& id, int repeat) {
    return without_names(read_journal(folder_.journal(id, repeat)));
  }

  CaseResult judged(const std::string& id, int repeat) {
    return judge_case(interpret(id, repeat, journal(id, repeat)), expectations_, plan_.platform);
  }

  std::optional<Diagnosis> diagnosis() {
    std::vector<CaseResult> cases;
    Abridger abridger;
    folder_.for_each_case(plan_,
                          [&](const CaseRun& run) { cases.push_back(abridger.abridged(judged(run.id, run.repeat))); });
    const FinalReadings readings = folder_.final_readings();
    return conclude(plan_, std::move(cases), expectations_, anonymiser_ ? Anonymiser::anonymous(readings) : readings)
        .diagnosis;
  }

 private:
  ResultsFolder folder_;
  Plan plan_;
  Expectations expectations_;
  std::optional<Anonymiser> anonymiser_;
};

CaseResult judge_repeat(ReportedRun& run, const std::string& id, int repeat) {
  CaseResult result = run.judged(id, repeat);
  // A line of the expected file that has no outcome is nothing to report. It may well follow from a finding.
  std::erase_if(result.checks, [](const Check& check) { return check.local_name.empty(); });
  result.status = Status::unsupported;
  for (const Check& check : result.checks) result.status = std::max(result.status, check.status);
  return result;
}

void take_worst_repeat(ReportedRun& run, FailureReport& failure) {
  const ResultsFolder& folder = run.folder();
  const std::string& id = failure.info.id;
  const auto weight = [](const CaseResult& result) {
    const Check& lead = lead_check(result);
    return std::tuple{result.status < Status::incomplete, is_finding(lead) && is_red(lead.verdict), result.status};
  };
  std::map<std::string, int> findings;
  while (folder.has_started(id, failure.repeats + 1)) {
    CaseResult result = judge_repeat(run, id, ++failure.repeats);
    for (const Check& check : result.checks) findings[check.name] += is_finding(check) ? 1 : 0;
    if (failure.repeats == 1 || (result.status < Status::incomplete && weight(result) > weight(failure.result)))
      failure.result = std::move(result);
  }
  if (failure.repeats == 0) fail("{} did not run in {}", id, folder.path().string());
  const CaseResult& worst = failure.result;
  if (worst.status == Status::unsupported || worst.status == Status::error)
    fail("there is nothing to report: {} is `{}` ({})", id, name_of(worst.status), lead_check(worst).value);
  failure.repeats_with_finding = findings[lead_check(worst).name];
}

Round round_of(const Check& check, const CaseInfo& info, const Platform& platform) {
  for (const Rounds& launch : schedule(info, platform).launches) {
    for (const Round& round : launch) {
      if (round.label == check.round) return round;
    }
  }
  // A pair of a lost round is tried again alone.
  if (check.pair) return {check.pair->label(), {*check.pair}};
  fail("there is nothing to report: no round of {} ran", info.id);
}

std::vector<Record> records_of_round(const std::vector<Record>& journal, const std::string& label) {
  std::vector<Record> records;
  bool inside = false;
  for (const Record& record : journal) {
    if (const auto* round = record.as<record::Round>()) inside = round->label == label;
    if (inside) records.push_back(record);
  }
  return records;
}

// Release 0.2.0 called a lone role "driver", which a vendor would take for its own.
void use_present_role_names(FailureReport& failure) {
  const auto rename = [](std::string& role) { role = role == "driver" ? "worker" : role; };
  for (Check& check : failure.result.checks) rename(check.role);
  for (Record& record : failure.records) rename(record.role);
}

// Why other pairs fail says nothing about a failure on one GPU, and a known deviation needs no cause.
std::optional<Diagnosis> diagnosis_for(const Check& lead, ReportedRun& run) {
  const bool is_between_gpus = lead.pair && !lead.pair->one_gpu();
  if (!is_failure(lead.status) || (!is_between_gpus && lead.verdict == Verdict::known)) return std::nullopt;
  auto diagnosis = run.diagnosis();
  const bool is_of_other_pairs =
      diagnosis && !is_between_gpus && !diagnosis->pairs.empty() && diagnosis->cause != not_the_link;
  return is_of_other_pairs ? std::nullopt : diagnosis;
}

// A results folder may be somebody else's, so the launcher that it names is never run unasked.
void shrink(FailureReport& failure, const ReportRequest& request, const Installation& installation) {
  Plan replaying = ResultsFolder{request.folder}.read_plan();
  replaying.launcher = request.launcher;
  if (replaying.launcher.empty() && !failure.plan.launcher.empty())
    complain("that run had a launcher, and the replays have none; give them one with --launcher");
  Shrinking shrinking{.why_not = "each replay of this case would fault the GPU or use up a resource"};
  if (!failure.info.disruptive || !failure.plan.sim.empty())
    shrinking = shrink_by_replay(*failure.script, replaying, installation);
  if (!shrinking.error.empty()) complain(shrinking.error);
  failure.about_reproducer = shrinking.in_words(*failure.script);
  failure.is_shrunk = shrinking.script.has_value();
  if (failure.is_shrunk) failure.script = std::move(shrinking.script);
}

void take_script_of_case(const Round& round, const Installation& installation, FailureReport& failure) {
  script::Script script = script_of_failure(failure, round);
  const ReplayResult elsewhere = is_failure(lead_check(failure.result).status)
                                     ? result_on_reference(script, failure.plan.platform, installation)
                                     : ReplayResult::absent;
  if (elsewhere == ReplayResult::present)
    throw script::Inexpressible{"its recorded steps alone would fail on any machine"};
  if (elsewhere == ReplayResult::unknown)
    throw script::Inexpressible{"its recorded steps could not be checked on the simulator"};
  failure.script = std::move(script);
}

// A walk is shrunk when it is found, by the model's rules. Its other checks were made on other objects, and so are no
// controls.
void take_script_of_walk(ReportedRun& run, FailureReport& failure) {
  const fs::path file = run.folder().walk_finding(failure.info.id, failure.result.run.repeat);
  if (!fs::exists(file))
    fail("there is nothing to report: {} found nothing new, and each known deviation has a case of its own",
         failure.info.id);
  WalkFinding found = read_walk_finding(file);
  failure.script = std::move(found.script);
  failure.is_shrunk = found.is_shrunk;
  failure.about_reproducer = run.without_names(found.about);
  const std::string name = lead_check(failure.result).name;
  std::erase_if(failure.result.checks, [&](const Check& check) { return check.name != name; });
  failure.info.claims = {};
}

// The rules have made its steps legal. Its other checks were made on other bytes, and so are no controls.
void take_script_of_replay(const ReportedRun& run, FailureReport& failure) {
  const Check lead = lead_check(failure.result);
  if (!is_finding(lead)) fail("there is nothing to report: {} found nothing", failure.info.id);
  script::Script script = up_to_step(run.folder().read_script(failure.info.id), lead.site);
  auto* check = std::get_if<script::Check>(&script.steps.back().action);
  auto* call = std::get_if<script::Call>(&script.steps.back().action);
  if (check != nullptr && check->as_seen && lead.status == Status::fail) {
    check->judgement = script::Judgement::contradiction;
    check->seen = lead.value;
    check->as_seen->are_equal = false;
  } else if (call != nullptr && lead.status == Status::blocked) {
    end_with_refusal(script, lead.call.result);
  } else if (call != nullptr) {
    call->purpose = CallPurpose::watched;
  } else {
    throw script::Inexpressible{"it did not stop at one of its calls"};
  }
  failure.script = without_controls(std::move(script));
}

}  // namespace

void write_report_files(const fs::path& folder, const std::string& report, const std::string& program,
                        const std::string& about_program) {
  make_folder(folder);
  if (!program.empty()) write_file(folder / "repro.cu", program);
  write_file(folder / "report.md", report);
  say(fmt::format("Wrote {}{}\n", (folder / "report.md").string(),
                  program.empty() ? "" : " and " + (folder / "repro.cu").string()));
  const std::string length = fmt::format("The reproducer has {}. ", counted(split(program, '\n').size(), "line"));
  say(trimmed((program.empty() ? "" : length) + about_program) + "\n");
}

ExitCode write_report(const ReportRequest& request) {
  const Installation installation{ResultsFolder{request.folder}.read_plan().libraries};
  ReportedRun run{request, installation};
  const CaseInfo* info = run.plan().case_named(request.case_id, installation.cases());
  if (request.case_id.empty()) fail("name the case that the report is about");
  if (info == nullptr)
    fail("there is no case named {}; give one exact id, as `ipc-cts list` shows it", shell_word(request.case_id));
  FailureReport failure{.plan = run.plan(), .info = *info, .version = version(), .identifies = request.identify};
  take_worst_repeat(run, failure);
  const Check& lead = lead_check(failure.result);
  const Round round = round_of(lead, *info, failure.plan.platform);
  failure.round = round.label;
  failure.records = records_of_round(run.journal(info->id, failure.result.run.repeat), round.label);
  use_present_role_names(failure);
  const fs::path trace = run.folder().trace(info->id, failure.result.run.repeat);
  if_readable("that trace", [&] { failure.trace = script::linked(run.without_names(read_trace(trace, round.label))); });
  if_readable("a diagnosis", [&] { failure.diagnosis = diagnosis_for(lead, run); });
  const auto toolkit = toolkit_to_quote(request.toolkit);
  if (!toolkit)
    complain("found no CUDA toolkit to quote, so the report paraphrases the documentation; name one with --toolkit");

  try {
    if (info->shape == Shape::walk) {
      take_script_of_walk(run, failure);
    } else {
      is_replay(info->id) ? take_script_of_replay(run, failure) : take_script_of_case(round, installation, failure);
      if (request.shrink) shrink(failure, request, installation);
    }
  } catch (const script::Inexpressible& reason) {
    failure.about_reproducer = fmt::format("There is no reproducer, because {}.", reason.what());
    if (!is_replay(info->id)) failure.source = installation.source_of(*info);
  }
  const script::Program reproducer =
      failure.script ? reproducer_of(failure, round, run.claims(), installation.data("sources")) : script::Program{};
  failure.build_command = reproducer.build_command;
  std::string report = bug_report(failure, run.claims(), toolkit);
  // A replay is named after the user's folder.
  if (is_replay(info->id) && !request.identify)
    report = replaced(replaced(report, as_markdown(info->id), "replay.job"), info->id, "replay.job");
  print_banner(failure.result.run.simulated, failure.result.run.fault);
  write_report_files(request.destination, report, reproducer.text, failure.about_reproducer);
  return request.shrink && !failure.is_shrunk ? ExitCode::unjudged : ExitCode::green;
}

}  // namespace cts
