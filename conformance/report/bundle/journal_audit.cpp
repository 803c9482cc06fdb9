#include "report/bundle/journal_audit.hpp"

#include "base/text.hpp"
#include "model/schedule.hpp"

namespace cts {
namespace {

using Defect = std::optional<std::string>;

std::size_t count_of(RecordKind kind, const std::vector<Record>& journal) {
  return static_cast<std::size_t>(
      std::count_if(journal.begin(), journal.end(), [&](const Record& record) { return record.kind == kind; }));
}

Defect frame_defect(const CaseInfo& info, const std::vector<Record>& journal) {
  if (count_of(RecordKind::begin, journal) > 1 || count_of(RecordKind::end, journal) > 1) {
    return "is duplicated: its journal holds more than one run";
  }
  if (journal.front().kind != RecordKind::begin || journal.front().name != info.id) return "has another case's journal";
  if (journal.back().kind != RecordKind::end) return "goes on after its end";
  const auto conditional = split(journal.front().detail, ' ');
  for (const auto& claim : info.claims) {
    const bool excused = contains(conditional, claim) && !contains(info.conditional_claims, claim);
    if (excused || !contains(split(journal.front().claim, ' '), claim)) return "does not declare its claim " + claim;
  }
  return std::nullopt;
}

Defect skip_defect(const Schedule& due, const Platform& platform, const std::vector<Record>& journal) {
  bool in_round = false;
  for (const Record& record : journal) {
    in_round |= record.kind == RecordKind::round;
    if (record.kind != RecordKind::unsupported) continue;
    const auto is_this = [&](const Record& skip) { return skip.need == record.need && skip.pair == record.pair; };
    // Within a round, a role may leave out a part for which the whole machine lacks something.
    const bool justified = in_round ? record.need && !platform.offers(*record.need)
                                    : std::any_of(due.skipped.begin(), due.skipped.end(), is_this);
    if (justified) continue;
    return fmt::format("was skipped{} for lack of {}, which the recorded platform does not justify",
                       record.pair ? " on " + record.pair->label() : "",
                       record.need ? name_of(*record.need) : "nothing");
  }
  return std::nullopt;
}

Defect round_defect(const Schedule& due, const std::vector<Record>& journal) {
  struct Seen {
    int starts = 0;
    bool ended = false;
    bool found_something = false;
  };
  std::map<std::string, Seen> rounds;
  Seen outside;
  Seen* current = &outside;
  bool ended_early = false;
  for (const Record& record : journal) {
    if (record.kind == RecordKind::round) ++(current = &rounds[record.name])->starts;
    ended_early |= record.ends_round_early();
    current->ended |= record.kind == RecordKind::round_end || record.ends_round_early();
    current->found_something |=
        record.ends_round_early() || (record.kind <= RecordKind::unsupported && record.kind != RecordKind::measurement);
  }
  for (const Rounds& launch : due.launches) {
    for (const Round& round : launch) {
      const Seen& seen = rounds[round.label];
      const std::string where = round.label.empty() ? "" : " on " + round.label;
      if (seen.starts == 0) return "was skipped" + where + ", which the recorded platform does not justify";
      if (seen.starts > 1 && !ended_early) return "is duplicated" + where;
      if (!seen.ended) return "is unfinished" + where;
      if (!seen.found_something) return "has no finding" + where;
    }
  }
  // Without this record, nothing would show that the ranks were simulated.
  if (!due.launches.empty() && !ended_early && count_of(RecordKind::served_by, journal) == 0) {
    return "does not say which library served its ranks";
  }
  return std::nullopt;
}

// The simulator's and the fault layer's libraries give a run away, even if the marks that they set are gone.
Defect library_defect(const std::vector<Record>& journal) {
  for (const Record& record : journal) {
    const std::string library = fs::path{record.detail}.filename();
    const bool unmarked = record.kind == RecordKind::served_by && record.name.empty() && record.value.empty();
    if (unmarked && library.starts_with("libipc-cts-"))
      return "was simulated or fault-injected: it was served by " + library;
    if (unmarked || record.kind != RecordKind::fault_fired) continue;
    return "had a fault injected";
  }
  return std::nullopt;
}

}  // namespace

std::optional<Denial> journal_defect(const CaseInfo& info, const Platform& platform,
                                     const std::vector<Record>& journal) {
  if (journal.empty()) return Denial{info.id + " is missing: it never started", Ground::not_learnt};
  if (count_of(RecordKind::end, journal) == 0)
    return Denial{info.id + " is unfinished: it started and never ended", Ground::not_learnt};
  const Schedule due = schedule(info, platform);
  for (const Defect& defect : {frame_defect(info, journal), skip_defect(due, platform, journal),
                               round_defect(due, journal), library_defect(journal)}) {
    if (defect) return Denial{info.id + " " + *defect};
  }
  return std::nullopt;
}

std::vector<std::string> platform_defects(const Platform& platform) {
  Platform derived = platform;
  derived.has.clear();
  decide_peer_needs(derived);
  std::vector<std::string> defects;
  for (const Need need : derived.has) {
    if (platform.offers(need)) continue;
    defects.push_back(fmt::format("the platform is said to lack {}, which its own GPUs do not justify", name_of(need)));
  }
  return defects;
}

}  // namespace cts
