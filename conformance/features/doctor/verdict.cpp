#include "features/doctor/verdict.hpp"

#include "base/text.hpp"
#include "results/diagnosis/cause_summaries.hpp"
#include "results/judge/verdicts.hpp"

namespace cts {
namespace {

struct Complaint {
  Health verdict;
  std::string reason;
  std::string gist = reason;
  std::string remedy{};
};

std::string remedy_for(std::string_view cause) {
  const auto found = std::ranges::find(cause_summaries, cause, &CauseSummary::id);
  return found == cause_summaries.end() ? "" : std::string{found->remedy};
}

using Complaints = std::vector<Complaint>;

template <class Test>
std::vector<std::string> links_where(const std::vector<PairHealth>& pairs, Test test) {
  std::vector<std::string> labels;
  for (const PairHealth& one : pairs) {
    if (!one.pair.one_gpu() && test(one)) labels.push_back(one.pair.label());
  }
  return labels;
}

std::vector<PairHealth> health_of_pairs(const Results& results, double least_bandwidth) {
  const Platform& platform = results.plan.platform;
  const PairSpeeds speeds = pair_speeds(results.cases, platform);
  std::set<Pair> lagging;
  for (const SlowLink& one : slow_links_among(speeds, platform)) {
    if (one.speed.trials >= most_speed_trials) lagging.insert(one.pair);
  }
  // The matrix also counts known deviations and what only some clients rely on.
  std::map<Pair, Status> statuses;
  for (const CaseResult& result : results.cases) {
    for (const Check& check : result.checks) {
      if (!check.pair) continue;
      const Status status = is_failure(check.status) && !is_red(check.verdict) ? Status::pass : check.status;
      Status& worst = statuses.try_emplace(*check.pair, status).first->second;
      if (std::pair{is_failure(status), status} > std::pair{is_failure(worst), worst}) worst = status;
    }
  }
  std::vector<PairHealth> pairs;
  for (const PairRow& row : results.matrix) {
    PairHealth& one = pairs.emplace_back(PairHealth{row.pair, row.link, row.advertised});
    if (statuses.contains(row.pair)) one.status = statuses.at(row.pair);
    if (!speeds.contains(row.pair)) continue;
    const double best = speeds.at(row.pair).best;
    one.bandwidth = best;
    one.is_faster_staged = row.advertised && speeds.at(row.pair).best_staged > 2 * best;
    one.is_slow = lagging.contains(row.pair) || (!row.pair.one_gpu() && best < least_bandwidth);
  }
  return pairs;
}

PeerState peer_state(const std::vector<PairHealth>& pairs) {
  const auto any_peers = [&](auto test) {
    return !links_where(pairs, [&](const PairHealth& one) { return one.are_peers && test(one.status); }).empty();
  };
  if (any_peers(is_failure)) return PeerState::broken;
  if (any_peers([](Status status) { return status != Status::pass; })) return PeerState::unknown;
  return any_peers([](Status /*status*/) { return true; }) ? PeerState::works : PeerState::absent;
}

std::string symptom_of(const Check& check) {
  if (check.status == Status::timeout) return check.mechanism ? "a transfer hangs" : "a call hangs";
  if (check.status == Status::crash) return "a process crashes";
  if (check.is_execution_error()) return "a transfer faults the GPU";
  if (check.is_refusal)
    return check.refused_function.empty() ? "a call is refused" : check.refused_function + " is refused";
  return check.is_wrong_data ? "data is lost or wrong" : "a documented promise fails";
}

std::string finding_of(const Check& check) {
  return fmt::format("({}: {}{}{})", check.name, check.wanted.empty() ? "" : "wanted " + check.wanted + ", saw ",
                     check.value, check.call.reason.empty() ? "" : "; the driver says: " + check.call.reason);
}

// A failure that crosses no link comes first, since it would show on every link too.
void complain_of_failures(Complaints& complaints, const Results& results, const std::vector<PairHealth>& pairs) {
  std::optional<Complaint> on_links;
  std::optional<Complaint> elsewhere;
  const auto failing = links_where(pairs, [](const PairHealth& one) { return is_failure(one.status); });
  for (const CaseResult& result : results.cases) {
    for (const Check& check : result.checks) {
      if (!is_red(check.verdict)) continue;
      const bool is_on_link = check.pair && !check.pair->one_gpu();
      if (is_on_link && !on_links) {
        const std::string start = fmt::format("{} between GPUs ", symptom_of(check));
        const bool is_plain = check.is_wrong_data || check.status == Status::timeout;
        const std::string more = is_plain ? "" : fmt::format(", in {} {}", result.run.id, finding_of(check));
        on_links = {Health::broken, fmt::format("{}{}{}", start, joined_briefly(failing, 6), more),
                    fmt::format("{} on {}", check.is_wrong_data ? "wrong data" : symptom_of(check),
                                joined_briefly(failing, 2))};
      } else if (!is_on_link && !elsewhere) {
        const int gpu = check.pair.value_or(Pair{}).source;
        const std::string gist =
            fmt::format("{} {}in {}", symptom_of(check), gpu == 0 ? "" : fmt::format("on GPU {} ", gpu), result.run.id);
        elsewhere = {Health::broken, fmt::format("{} {}", gist, finding_of(check)), gist};
      }
    }
  }
  const auto& found = results.diagnosis;
  for (auto complaint : {elsewhere, on_links}) {
    if (!complaint) continue;
    if (found && found->severity == Severity::failure) complaint->remedy = remedy_for(found->cause);
    complaints.push_back(*complaint);
  }
}

void complain_of_demands(Complaints& complaints, const Results& results, const std::vector<PairHealth>& pairs,
                         const Demands& demands) {
  for (const Denial& unmet : demands.requirements.unmet_by(results))
    complaints.push_back({unmet.ground == Ground::finding ? Health::degraded : Health::unknown, unmet.text});
  const double least = demands.least_bandwidth;
  const auto slow = links_where(pairs, [&](const PairHealth& one) { return one.bandwidth.value_or(least) < least; });
  if (slow.empty()) return;
  complaints.push_back(
      {Health::degraded, fmt::format("copies are under the required {:g} GB/s on {}", least, joined_briefly(slow, 4))});
}

void complain_of_clients(Complaints& complaints, const std::vector<ClientAdvice>& clients, const Demands& demands) {
  for (const ClientAdvice& client : clients) {
    if (client.status == ClientStatus::works && !client.shows_a_fault) continue;
    if (!contains(demands.clients, client.name) && !client.shows_a_fault) continue;
    std::vector<std::string> settings(client.settings.size());
    std::ranges::transform(client.settings, settings.begin(), std::mem_fn(&Workaround::text));
    if (client.status == ClientStatus::works) {
      complaints.push_back({Health::degraded, client.title + " works only with the settings that it has been given"});
    } else if (client.status == ClientStatus::needs_setting) {
      complaints.push_back({Health::degraded, fmt::format("{} needs {}", client.title, joined(settings, " ")),
                            client.title + " would fail", "set " + joined(settings, " ")});
    } else if (client.status == ClientStatus::broken) {
      complaints.push_back({Health::degraded, fmt::format("{} would fail: {}", client.title, client.why)});
    } else {
      complaints.push_back(
          {Health::unknown, fmt::format("not all that {} uses was checked: {}", client.title, client.why)});
    }
  }
}

Complaint approval(const Platform& platform, PeerState peers) {
  const std::string gpus = counted(platform.gpus.size(), "GPU");
  const auto absent = absent_sharing(platform);
  const std::string gist =
      fmt::format("no problem found on {}{}", gpus, absent.empty() ? "" : "; no " + joined(absent));
  return {Health::works,
          fmt::format("no problem found in sharing between processes{} on {}{}",
                      peers == PeerState::works ? " or in peer access" : "", gpus,
                      absent.empty() ? "" : "; this machine has no " + joined(absent, " and no ")),
          gist};
}

// What was found outweighs what was not learnt.
void decide_verdict(DoctorVerdict& answer, Complaints complaints) {
  const auto gravity = [](const Complaint& one) {
    return one.verdict == Health::unknown ? Health::works : one.verdict;
  };
  std::ranges::stable_sort(complaints,
                           [&](const Complaint& one, const Complaint& other) { return gravity(one) > gravity(other); });
  answer.health = complaints.front().verdict;
  answer.reason = complaints.front().reason;
  answer.gist = complaints.front().gist;
  answer.remedy = complaints.front().remedy;
  for (std::size_t index = 1; index < complaints.size(); ++index)
    answer.other_reasons.push_back(complaints[index].reason);
}

void add_remarks(DoctorVerdict& answer, bool is_broken) {
  bool do_all_work = true;
  for (const ClientAdvice& client : answer.clients) {
    for (const auto& caution : client.cautions) add_once(answer.remarks, caution);
    do_all_work &= client.status == ClientStatus::works;
  }
  if (!is_broken || !do_all_work) return;
  answer.remarks.emplace_back(
      "what failed is a promise of CUDA's that none of these clients relies on as it is set up here; other programs "
      "may");
}

void keep_demanded(std::vector<ClientAdvice>& clients, const Demands& demands) {
  if (demands.clients.empty()) return;
  std::erase_if(clients, [&](const ClientAdvice& client) { return !contains(demands.clients, client.name); });
}

}  // namespace

DoctorVerdict verdict_of(const Results& results, const std::vector<CaseInfo>& cases, const std::vector<Client>& clients,
                         const Demands& demands, const Variables& present, const std::optional<SoundGpus>& sound) {
  DoctorVerdict answer{.simulated = results.simulated,
                       .fault = results.fault,
                       .platform = results.plan.platform,
                       .pairs = health_of_pairs(results, demands.least_bandwidth),
                       .clients = advise_clients(clients, results, cases, present, sound),
                       .diagnosis = results.diagnosis};
  answer.peer_access = peer_state(answer.pairs);
  if (sound) answer.sound_gpus = sound->selection;
  keep_demanded(answer.clients, demands);
  for (const CaseResult& result : results.cases) {
    if (answer.last_output.empty()) answer.last_output = last_output(result);
  }

  Complaints complaints;
  complain_of_failures(complaints, results, answer.pairs);
  const bool is_broken = !complaints.empty();
  complain_of_demands(complaints, results, answer.pairs, demands);
  if (!is_broken) {
    for (const Explanation& one : results.diagnosis.value_or(Diagnosis{}).explanations) {
      if (one.severity == Severity::degraded)
        complaints.push_back({Health::degraded, one.text, one.text, remedy_for(one.cause)});
    }
    complain_of_clients(complaints, answer.clients, demands);
    for (const Unlearnt& gap : results.unlearnt)
      complaints.push_back({Health::unknown, "not everything was checked, " + gap.text(), gap.why});
  }
  add_remarks(answer, is_broken);
  if (complaints.empty()) complaints.push_back(approval(results.plan.platform, answer.peer_access));
  decide_verdict(answer, std::move(complaints));
  return answer;
}

DoctorVerdict verdict_without_results(const StartProblem& problem, const std::vector<Client>& clients,
                                      const Demands& demands) {
  DoctorVerdict answer = verdict_without_results(problem.what, clients, demands);
  answer.diagnosis = diagnosis_of(problem);
  answer.remedy = remedy_for(answer.diagnosis->cause);
  // The recipes drain a node on these words.
  if (problem.is_the_nodes_fault()) answer.gist.insert(0, "CUDA does not start: ");
  return answer;
}

DoctorVerdict verdict_without_results(const std::string& reason, const std::vector<Client>& clients,
                                      const Demands& demands) {
  DoctorVerdict answer{.reason = reason, .gist = reason};
  for (const Client& client : clients) {
    ClientAdvice& advice =
        answer.clients.emplace_back(ClientAdvice{client.name, client.title, client.checked_by_running});
    advice.why = "no check could run";
    for (const Feature& feature : client.features)
      advice.features.push_back({.name = feature.name, .is_default = !feature.is_opt_in});
  }
  keep_demanded(answer.clients, demands);
  return answer;
}

}  // namespace cts
