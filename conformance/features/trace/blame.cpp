#include "features/trace/blame.hpp"

#include "base/text.hpp"
#include "features/trace/replay/fitting.hpp"
#include "reproducer/script/findings.hpp"
#include "reproducer/script/ordering.hpp"
#include "reproducer/shrink_search.hpp"

namespace cts::trace {

CTS_DEFINE_JSON(Retrial, log, time, fails_after, are_peers, otherwise)
CTS_DEFINE_JSON(Retrials, platform, sim, fault, retrials)

namespace {

constexpr std::size_t most_retrials = 3;
constexpr double seconds_for_a_retrial = 30;

bool is_for_want_of_peers(const TraceFinding& finding) { return finding.rule == id_of(CallRule::peer_not_peers); }

bool is_unexplained_refusal(const TraceFinding& finding) {
  return finding.counts() && finding.blame == Blame::unknown && !finding.advice &&
         (finding.rule == id_of(CallRule::call_refused) || is_for_want_of_peers(finding));
}

TracedJob job_with(const TraceFinding& finding, TraceReport& report) {
  TracedJob job = read_job(report.logs, {finding.mistake().moment});
  if (job.wanted.empty()) throw script::Inexpressible{"no script can make that call"};
  return job;
}

void retry(const TraceFinding& finding, TraceReport& report, const Retrials& on, const Target& target,
           Retrial& retrial) {
  if (is_for_want_of_peers(finding)) {
    const TracedJob job = job_with(finding, report);
    for (const Id call : job.wanted.begin()->second) {
      retrial.are_peers = is_between_peers(job.at(call), job, on.platform);
      if (!retrial.are_peers) throw script::Inexpressible{"the job's GPUs are not all visible here"};
      if (!*retrial.are_peers) return;
    }
  }
  for (const Replayed replayed : all_of<Replayed>()) {
    const script::Script script = script_of_refusal(finding, report, on.platform, replayed);
    if (result_on_reference(script, on.platform, target.installation()) != ReplayResult::absent)
      throw script::Inexpressible{"it does not succeed on the reference simulator either"};
    const ReplayResult result =
        replay({script, seconds_for_a_retrial}, target.setting(on.fault), target.installation(), seconds_for_a_retrial);
    if (result == ReplayResult::unknown) throw script::Inexpressible{"its replay here failed in another way"};
    if (result == ReplayResult::present) return void(retrial.fails_after = replayed);
  }
  retrial.otherwise = "it succeeds when the job's calls are replayed here";
}

}  // namespace

const Retrial* Retrials::of(const TraceFinding& finding, const TraceReport& report) const {
  const auto [log, time] = finding.mistake().moment;
  const auto is_it = [name = report.logs.at(log).path.filename(), time = time](const Retrial& one) {
    return one.log == name && one.time == time;
  };
  const auto found = std::ranges::find_if(retrials, is_it);
  return found == retrials.end() ? nullptr : &*found;
}

Retrials stored_retrials(const TraceFolder& folder) {
  const fs::path file = folder.retrials();
  if (!fs::exists(file)) return {};
  auto stored = json_as<Retrials>(read_stored_json(file, trace_format), file.string());
  require_consistent(stored.platform, file.string());
  return stored;
}

void store_retrials(const Retrials& retrials, const TraceFolder& folder) {
  Json json = retrials;
  json["format"] = trace_format;
  if (!retrials.retrials.empty()) write_file(folder.retrials(), to_document(json));
}

script::Script script_of_refusal(const TraceFinding& finding, TraceReport& report, const Platform& platform,
                                 Replayed replayed) {
  TracedJob job = job_with(finding, report);
  if (!move_to(platform, job)) throw script::Inexpressible{"the job's GPUs are not all visible here"};
  const Id last = job.wanted.begin()->second.back();
  const auto calls = replayed == Replayed::all_sharing ? folded(job, {}, last) : slice_of(job, {last});
  ReplayLimits limits = limits_on(platform, calls);
  limits.moves_data = false;
  BuiltReplay built = build_replay(calls, limits);
  if (!built.has_last_call) throw script::Inexpressible{"the calls before it cannot be replayed here"};
  end_with_traced_refusal(built.script, job.at(last).result);
  return tidied(std::move(built.script));
}

Retrials retry_refusals(TraceReport& report, const Plan& asked, const Installation& installation) {
  Retrials made{.sim = asked.sim, .fault = asked.fault};
  if (std::ranges::none_of(report.findings, is_unexplained_refusal)) return made;
  try {
    const Target target{installation, target_of(asked)};
    made.platform = target.probe(default_timeout);
    for (const TraceFinding& finding : report.findings) {
      if (!is_unexplained_refusal(finding) || made.retrials.size() == most_retrials) continue;
      const auto [log, time] = finding.mistake().moment;
      Retrial retrial{report.logs.at(log).path.filename(), time};
      try {
        retry(finding, report, made, target, retrial);
      } catch (const script::Inexpressible& reason) {
        retrial.otherwise = reason.what();
      }
      made.retrials.push_back(retrial);
    }
  } catch (const Error& error) {
    report.remarks.push_back(fmt::format("The calls that failed could not be replayed here: {}.", error.what()));
  }
  return made;
}

void assign_blame(const Retrials& retrials, TraceReport& report) {
  for (TraceFinding& finding : report.findings) {
    const Retrial* retrial = is_unexplained_refusal(finding) ? retrials.of(finding, report) : nullptr;
    if (retrial == nullptr) continue;
    if (retrial->are_peers == false) {
      finding.blame = Blame::program;
      continue;
    }
    if (retrial->are_peers) {
      finding.rule = id_of(CallRule::call_refused);
      finding.message = "A call was refused as if its GPUs were not peers, though CUDA says that they are.";
      finding.fix = "Run `ipc-cts doctor` there.";
    }
    if (!retrial->fails_after) {
      finding.message += fmt::format(" It is not put down to the platform, since {}.", retrial->otherwise);
      continue;
    }
    finding.blame = Blame::platform;
    finding.severity = FindingSeverity::error;
    finding.message =
        "A legal call failed. It fails again when it is replayed here, and succeeds on the reference simulator.";
    finding.fix = "Run `ipc-cts doctor` for a likely cause. `ipc-cts report` on this trace writes a bug report.";
  }
}

}  // namespace cts::trace
