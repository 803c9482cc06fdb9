#include "judge/outcomes.hpp"

#include <map>

#include "base/text.hpp"

namespace cts {
namespace {

Status status_of(const Record& record) {
  switch (record.kind) {
    case RecordKind::check: return record.agrees ? Status::pass : Status::fail;
    case RecordKind::observation: return Status::observed;
    case RecordKind::inconclusive:
    case RecordKind::gave_up: return Status::inconclusive;
    case RecordKind::unsupported: return Status::unsupported;
    case RecordKind::unreleased:
    case RecordKind::blocked: return Status::blocked;
    case RecordKind::crash: return Status::crash;
    case RecordKind::timeout: return Status::timeout;
    default: return Status::error;
  }
}

bool is_from_outside(const std::string& ending) { return ending == "SIGKILL" || ending == "SIGTERM"; }

class Interpreter {
 public:
  Interpreter(CaseRun& run, std::optional<Mechanism> first_named) : run_(run), first_named_(first_named) {}

  void read(const Record& record) {
    run_.seconds = std::max(run_.seconds, record.seconds);
    switch (record.kind) {
      case RecordKind::begin:
        declared_claims_ = split(record.claim, ' ');
        conditional_claims_ = split(record.detail, ' ');
        break;
      case RecordKind::launch: run_.processes += static_cast<int>(std::clamp(record.number, 0.0, 1e3)); break;
      case RecordKind::round: open_round(record); break;
      case RecordKind::round_end:
        run_.completed.push_back(qualified(completion, {}));
        close_round();
        break;
      case RecordKind::end: ended_ = true; break;
      case RecordKind::via: mechanism_ = record.mechanism; break;
      case RecordKind::latched: latched_at_[record.role] = findings_.size(); break;
      case RecordKind::spoiled: spoil(record); break;
      case RecordKind::served_by: note_layers(record); break;
      case RecordKind::fault_fired: run_.fault_fired = true; break;
      case RecordKind::measurement: note_measurement(record); break;
      case RecordKind::unreleased: note_failed_release(record); break;
      case RecordKind::step:
      case RecordKind::role_done: break;
      default: note_finding(record);
    }
  }

  void finish(bool started) {
    if (!ended_) {
      findings_.push_back({.name = qualified(completion, {}),
                           .status = Status::incomplete,
                           .value = started ? "started and never ended" : "never started",
                           .pair = round_.pair,
                           .mechanism = mechanism_});
    }
    close_round();
    require_every_claim_checked();
    // Ranks report side by side, so only an order by name is the same in every run.
    std::stable_sort(run_.outcomes.begin(), run_.outcomes.end(), [](const Outcome& one, const Outcome& other) {
      return std::tie(one.pair, one.name) < std::tie(other.pair, other.name);
    });
  }

 private:
  [[nodiscard]] std::string qualified(std::string_view name, std::optional<Pair> pair) const {
    const std::string prefix = pair ? pair->label() : round_.name;
    return prefix.empty() ? std::string{name} : fmt::format("{}/{}", prefix, name);
  }

  void open_round(const Record& record) {
    close_round();
    round_ = record;
    mechanism_ = record.mechanism ? record.mechanism : first_named_;
  }

  void close_round() {
    for (Outcome& finding : findings_) merge(std::move(finding));
    findings_.clear();
    latched_at_.clear();
    mechanism_.reset();
    round_ = {};
  }

  void merge(Outcome finding) {
    const auto [entry, is_new] = index_.emplace(finding.name, run_.outcomes.size());
    if (is_new) return run_.outcomes.push_back(std::move(finding));
    Outcome& earlier = run_.outcomes[entry->second];
    const bool both_observed = earlier.status == Status::observed && finding.status == Status::observed;
    if (both_observed && earlier.value != finding.value) {
      earlier.status = Status::error;
      earlier.value = fmt::format("observed twice, as {} and as {}", earlier.value, finding.value);
    } else if (std::pair{finding.status, finding.is_unlearnt()} > std::pair{earlier.status, earlier.is_unlearnt()}) {
      earlier = std::move(finding);
    }
  }

  void note_finding(const Record& record) {
    const bool ends = record.ends_round_early();
    const bool is_about_round = ends || record.name.empty();
    const std::optional<Pair> subject = ends ? std::nullopt : record.pair;
    Outcome finding{qualified(is_about_round ? completion : record.name, subject),
                    status_of(record),
                    record.value,
                    record.claim,
                    record.wanted,
                    record.detail,
                    record.role,
                    record.site,
                    subject ? subject : round_.pair,
                    mechanism_,
                    record.need,
                    record.by_neighbour};
    if (record.kind == RecordKind::check && !contains(declared_claims_, record.claim)) {
      finding.status = Status::error;
      finding.value = "the check cites " + record.claim + ", which the case does not declare";
    }
    if (record.kind == RecordKind::crash && is_from_outside(record.value)) doubt_findings(record);
    findings_.push_back(std::move(finding));
    if (ends) close_round();
  }

  // It is about the round, whichever pair the rank's checks were last about. It has no column in the pair matrix.
  void note_failed_release(Record record) {
    record.name = (record.role.empty() ? "" : record.role + "_") + std::string{clean_up};
    record.pair.reset();
    note_finding(record);
    findings_.back().mechanism.reset();
  }

  // The others may have seen the dead rank's memory and handles go before its death was known.
  void doubt_findings(const Record& crash) {
    for (Outcome& finding : findings_) {
      const bool may_follow = is_failure(finding.status) || finding.status == Status::observed;
      if (!may_follow || finding.role == crash.role) continue;
      finding.detail = "it saw " + finding.value;
      finding.status = Status::inconclusive;
      finding.value = "another rank was killed from outside";
    }
  }

  void note_measurement(const Record& record) {
    const std::string name = qualified(record.name, record.pair);
    if (!measured_.emplace(name, true).second) return;
    run_.measurements.push_back(
        {name, record.number, record.value, record.low, record.high, record.pair ? record.pair : round_.pair});
  }

  void note_layers(const Record& record) {
    add_once(run_.libraries, record.detail);
    if (!record.name.empty()) run_.simulated = record.name;
    if (!record.value.empty()) run_.fault = record.value;
  }

  void spoil(const Record& record) {
    for (std::size_t index = latched_at_[record.role]; index < findings_.size(); ++index) {
      Outcome& finding = findings_[index];
      if (finding.status == Status::unsupported || finding.status == Status::error) continue;
      finding.status = Status::inconclusive;
      finding.value = record.value;
    }
    findings_.push_back(
        {.name = qualified("latch", {}), .status = Status::inconclusive, .value = record.value, .pair = round_.pair});
  }

  void require_every_claim_checked() {
    const auto& outcomes = run_.outcomes;
    // Skipping some pairs is no excuse, since the others still run the whole scenario.
    const auto excuses = [&](const Outcome& outcome) {
      const bool skipped_pair = outcome.pair && outcome.name.ends_with(completion) && !run_.completed.empty();
      return outcome.status >= Status::inconclusive || (outcome.status == Status::unsupported && !skipped_pair);
    };
    if (std::any_of(outcomes.begin(), outcomes.end(), excuses)) return;
    auto unchecked = declared_claims_;
    for (const Outcome& outcome : outcomes) std::erase(unchecked, outcome.claim);
    for (const auto& claim : conditional_claims_) std::erase(unchecked, claim);
    if (!unchecked.empty()) {
      run_.outcomes.push_back({.name = "claims", .value = "ended without checking " + joined(unchecked)});
    } else if (outcomes.empty()) {
      run_.outcomes.push_back({.name = "claims", .value = "ended without checking or observing anything"});
    }
  }

  CaseRun& run_;
  std::optional<Mechanism> first_named_;  // by any rank, which stands in where the case declares none
  std::vector<std::string> declared_claims_;
  std::vector<std::string> conditional_claims_;
  bool ended_ = false;
  Record round_;
  std::optional<Mechanism> mechanism_;
  std::vector<Outcome> findings_;  // of the current round, as they came
  std::map<std::string, std::size_t> latched_at_;
  std::map<std::string, std::size_t> index_;
  std::map<std::string, bool> measured_;
};

}  // namespace

CaseRun interpret(const std::string& id, int repeat, const std::vector<Record>& journal) {
  CaseRun run{id, repeat};
  const auto via =
      std::find_if(journal.begin(), journal.end(), [](const Record& one) { return one.kind == RecordKind::via; });
  Interpreter interpreter{run, via == journal.end() ? std::nullopt : via->mechanism};
  for (const Record& record : journal) interpreter.read(record);
  interpreter.finish(!journal.empty());
  return run;
}

}  // namespace cts
