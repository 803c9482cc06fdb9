#include "features/compare/fleet.hpp"

#include "base/text.hpp"
#include "model/schedule.hpp"
#include "results/judge/speeds.hpp"

namespace cts {
namespace {

// A link that has trained at half its width or speed falls well below this share of the median.
constexpr double slow_share = 0.7;
constexpr std::size_t fewest_speeds = 4;
const std::string platform_scope = "platform";

std::map<std::string, std::string> settings_of(const Results& results) {
  const Platform& platform = results.plan.platform;
  std::vector<std::string> models;
  std::vector<std::string> iommus;
  std::size_t redirects = 0;
  for (const Gpu& gpu : platform.gpus) {
    add_once(models, gpu.name);
    add_once(iommus, name_of(gpu.iommu));
    const auto bridges = gpu.bridges.value_or(std::vector<Bridge>{});
    redirects += std::ranges::any_of(bridges, [](const Bridge& one) { return one.acs == Acs::redirect; });
  }
  const auto or_none = [](const std::string& text) { return text.empty() ? "none" : text; };
  const auto or_unknown = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  return {{"GPU model", joined(models)},
          {"driver", or_unknown(platform.serving_driver())},
          {"kernel module", or_unknown(platform.driver)},
          {"runtime", platform.runtime},
          {"kernel", platform.host.kernel},
          {"IOMMU", joined(iommus)},
          {"GPUs below ACS redirect", std::to_string(redirects)},
          {"preload", or_none(results.plan.preload)},
          {"launcher", or_none(shell_line(results.plan.launcher))},
          {"layers", or_none(joined(results.layers))},
          {"injected fault", or_none(results.fault)},
          {"simulated machine", or_none(results.simulated)},
          {"ipc-cts version", results.plan.version}};
}

// What each pair is called when runs are compared: by its GPUs' places on the bus, so that their numbers do not matter.
// A pair that stands for its class of link is called as the first of that class.
std::map<Pair, std::string> common_labels(const Platform& platform, bool stand_for_classes) {
  const std::vector<int> order = platform.in_bus_order();
  std::map<Pair, std::string> labels;
  std::map<std::pair<std::string, bool>, std::string> firsts;
  for (const Pair places : platform.ordered_pairs()) {
    const Pair pair{order[static_cast<std::size_t>(places.source)],
                    order[static_cast<std::size_t>(places.destination)]};
    const std::string& first = firsts.emplace(link_class(pair, platform), places.label()).first->second;
    labels[pair] = stand_for_classes ? first : places.label();
  }
  return labels;
}

template <class Item, class Size>
void sort_largest_first(std::vector<Item>& items, Size size) {
  std::ranges::stable_sort(items, [&](const Item& one, const Item& other) { return size(one) > size(other); });
}

void join(FleetGroup& group, const FleetGroup& alone) {
  const std::string& name = alone.members.front();
  group.members.push_back(name);
  auto& causes = group.likely_causes;
  for (const auto& own : alone.likely_causes) {
    const auto same = std::ranges::find_if(causes, [&](const auto& one) { return one.first == own.first; });
    if (same == causes.end()) {
      causes.push_back(own);
    } else {
      same->second.push_back(name);
    }
  }
}

}  // namespace

std::string SlowPair::text() const {
  return fmt::format("{:.4g} GB/s, where {} links have a median of {:.4g}", speed, link, usual);
}

ExitCode Comparison::code() const {
  if (groups.size() > 1 || (slow_fails && !slow.empty())) return ExitCode::red;
  return is_whole() ? ExitCode::green : ExitCode::unjudged;
}

std::uint32_t Fleet::Interner::operator()(const std::string& text) {
  const auto [entry, is_new] = numbers.try_emplace(text, texts.size());
  if (is_new) texts.push_back(text);
  return entry->second;
}

std::uint32_t Fleet::note(Member& member, const std::string& scope, const std::string& trait,
                          const std::string& value) {
  const std::uint32_t number = traits_(scoped_name(scope, trait));
  if (number == scope_of_.size()) {
    scope_of_.push_back(scopes_(scope));
    local_name_of_.push_back(trait);
  }
  member.values.resize(scope_of_.size());
  std::uint32_t& slot = member.values[number];
  // Repeats that disagree are a behaviour of their own.
  slot = slot == 0 || slot == values_(value) ? values_(value) : values_("not the same in every repeat");
  return number;
}

void Fleet::note_platform(Member& member, const Results& results) {
  const Platform& platform = results.plan.platform;
  member.whole_cases.insert(scopes_(platform_scope));
  note(member, platform_scope, "gpus", std::to_string(platform.gpu_count()));
  for (const Need need : all_of<Need>()) {
    if (is_privilege(need)) continue;
    const std::uint32_t trait =
        note(member, platform_scope, name_of(need), platform.offers(need) ? "has it" : "lacks it");
    if (!platform.has_probed(need)) member.unprobed.insert(trait);
  }
  for (const auto& [pair, label] : common_labels(platform, false)) {
    note(member, platform_scope, label,
         cell(platform.probed_links, pair) + (cell(platform.peers, pair) ? ", peers" : ", not peers"));
  }
  for (const auto& [trait, value] : settings_of(results))
    settings_[trait][value].push_back(member.alone.members.front());
}

void Fleet::note_case(Member& member, const CaseResult& result, const Plan& plan) {
  const Platform& platform = plan.platform;
  const CaseInfo* info = plan.case_named(result.run.id, catalogue_);
  const auto labels = common_labels(platform, info != nullptr && info->shape == Shape::each_link);
  bool is_whole = true;
  for (const Check& check : result.checks) {
    // Neither another tenant of the GPU nor the rights of whoever ran the suite make a machine odd.
    if (check.is_unlearnt() || check.status == Status::inconclusive || (check.need && is_privilege(*check.need))) {
      is_whole = false;
      continue;
    }
    const bool is_plain = check.status == Status::pass || check.status == Status::unsupported;
    const bool has_label = check.pair && labels.contains(*check.pair) && check.scope == check.pair->label();
    const std::string value = name_of(check.status) + (is_plain ? "" : " " + check.value);
    const std::uint32_t trait = note(
        member, result.run.id, has_label ? scoped_name(labels.at(*check.pair), check.local_name) : check.name, value);
    const std::uint32_t number = values_(value);
    if (!check_values_.contains(number)) check_values_[number] = {value, check.status};
    if (check.verdict == Verdict::known) known_values_[trait] = number;
  }
  if (is_whole) member.whole_cases.insert(scopes_(result.run.id));
  member.alone.cases_failing += result.verdict >= Verdict::unjudged ? 1 : 0;
  if (result.run.id != "cost.pair_bandwidth") return;
  for (const Measurement& one : result.run.measurements) {
    if (one.local_name != "access_on_bandwidth" || !contains(platform.ordered_pairs(), one.pair)) continue;
    speeds_[{platform.gpu(one.pair->source).name, cell(platform.links, *one.pair)}].push_back({members_.size(), one});
  }
}

void Fleet::tally_cases(const std::vector<CaseResult>& cases) {
  std::map<std::string, CaseTally> own;  // One repeat with a result is enough.
  for (const CaseResult& result : cases) {
    const auto any = [&](const auto& test) { return std::ranges::any_of(result.checks, test); };
    CaseTally& tally = own[result.run.id];
    tally.is_unlearnt |= result.verdict == Verdict::unjudged || any(std::mem_fn(&Check::by_neighbour));
    if (result.verdict == Verdict::unjudged) continue;
    (any([](const Check& check) { return check.is_answer() || is_failure(check.status); }) ? tally.answered
                                                                                           : tally.excused) = 1;
  }
  for (const auto& [id, tally] : own) {
    tallies_[id].is_unlearnt |= tally.is_unlearnt;
    tallies_[id].answered += tally.answered;
    tallies_[id].excused += tally.answered == 0 ? tally.excused : 0;
  }
}

void Fleet::add(const std::string& name, const std::string& platform, const Results& results) {
  Member member{{.members = {name}, .platform = platform}};
  if (const auto& diagnosis = results.diagnosis) {
    member.alone.likely_causes.push_back({diagnosis->likely_cause, {name}});
    counts_.severities[diagnosis->likely_cause] = diagnosis->severity;
    counts_.degraded += diagnosis->severity == Severity::degraded ? 1 : 0;
  }
  note_platform(member, results);
  for (const CaseResult& result : results.cases) note_case(member, result, results.plan);
  tally_cases(results.cases);
  const Platform& machine = results.plan.platform;
  for (const auto& [pair, speed] : pair_speeds(results.cases, machine)) {
    if (speed.trials > 0)
      member.speeds.emplace_back(pair, LinkKind{machine.gpu(pair.source).name, cell(machine.links, pair)},
                                 speed.typical);
  }
  counts_.simulated += results.simulated.empty() ? 0 : 1;
  counts_.faulty += results.fault.empty() ? 0 : 1;
  member.values.shrink_to_fit();
  members_.push_back(std::move(member));
}

bool Fleet::has_measured(const Member& member, std::size_t trait) const {
  if (member.unprobed.contains(trait)) return false;
  return (trait < member.values.size() && member.values[trait] != 0) || member.whole_cases.contains(scope_of_[trait]);
}

Fleet::Values Fleet::consensus() const {
  Values usual(scope_of_.size());
  for (std::size_t trait = 0; trait < usual.size(); ++trait) {
    std::map<std::uint32_t, int> votes;
    int most = 0;
    for (const Member& member : members_) {
      if (!has_measured(member, trait)) continue;
      const std::uint32_t value = trait < member.values.size() ? member.values[trait] : 0;
      if (++votes[value] <= most) continue;
      most = votes[value];
      usual[trait] = value;
    }
  }
  return usual;
}

std::vector<Contrast> Fleet::contrasts(const Values& usual, const Values& here) const {
  std::vector<Contrast> found;
  for (std::size_t trait = 0; trait < usual.size(); ++trait) {
    if (usual[trait] == here[trait]) continue;
    found.push_back({scopes_.texts[scope_of_[trait]], local_name_of_[trait], values_.texts[usual[trait]],
                     values_.texts[here[trait]]});
  }
  // A check that is absent only follows from the failure or the lack that came before it.
  std::stable_partition(found.begin(), found.end(), [&](const Contrast& one) {
    return one.here != values_.texts[0] || one.scope == platform_scope;
  });
  return found;
}

std::map<Fleet::LinkKind, double> Fleet::median_speeds() const {
  std::map<LinkKind, double> medians;
  for (const auto& [kind, speeds] : speeds_) {
    if (speeds.size() < fewest_speeds) continue;
    std::vector<double> numbers(speeds.size());
    std::ranges::transform(speeds, numbers.begin(), [](const Speed& one) { return one.measured.number; });
    const auto median = numbers.begin() + static_cast<std::ptrdiff_t>(numbers.size() / 2);
    std::nth_element(numbers.begin(), median, numbers.end());
    medians[kind] = *median;
  }
  return medians;
}

std::vector<SlowPair> Fleet::slow_pairs() const {
  std::vector<SlowPair> slow;
  for (const auto& [kind, median] : median_speeds()) {
    for (const auto& [member, measured] : speeds_.at(kind)) {
      if (std::max(measured.number, measured.high) >= slow_share * median) continue;  // even its best try must be slow
      slow.push_back({members_[member].alone.members.front(), *measured.pair, kind.second, measured.number, median});
    }
  }
  sort_largest_first(slow, [](const SlowPair& one) { return 1 - one.speed / one.usual; });
  return slow;
}

std::vector<RunSpeeds> Fleet::run_speeds() const {
  auto medians = median_speeds();
  std::vector<RunSpeeds> runs;
  for (const Member& member : members_) {
    if (member.speeds.empty()) continue;
    runs.push_back({member.alone.members.front()});
    for (const auto& [pair, kind, speed] : member.speeds) runs.back().pairs[pair] = {speed, medians[kind]};
  }
  return runs;
}

void Fleet::add_legend(Comparison& comparison) const {
  for (std::size_t trait = 0; trait < scope_of_.size(); ++trait)
    comparison.traits.push_back({scopes_.texts[scope_of_[trait]], local_name_of_[trait]});
  for (const auto& text : values_.texts) comparison.values.push_back({text});
  for (const auto& [number, value] : check_values_) comparison.values[number] = value;
  for (const auto& [trait, number] : known_values_) comparison.traits[trait].known_value = number;
}

Comparison Fleet::compare() const {
  Comparison comparison = counts_;
  const Values usual = consensus();
  std::vector<int> runs_of_scope(scopes_.texts.size());
  std::map<Values, std::size_t> group_of;
  std::vector<std::pair<FleetGroup, const Values*>> groups;
  for (const Member& member : members_) {
    Values values = member.values;
    values.resize(usual.size());
    std::vector<bool> measured(scopes_.texts.size());
    std::vector<std::string> unmeasured;
    for (std::size_t trait = 0; trait < usual.size(); ++trait) {
      if (has_measured(member, trait)) {
        measured[scope_of_[trait]] = true;
      } else if (values[trait] = usual[trait]; usual[trait] != 0) {
        add_once(unmeasured, scopes_.texts[scope_of_[trait]]);
      }
    }
    for (std::size_t scope = 0; scope < measured.size(); ++scope) runs_of_scope[scope] += measured[scope] ? 1 : 0;
    const std::string& name = member.alone.members.front();
    if (!unmeasured.empty()) comparison.unmeasured.emplace_back(name, std::move(unmeasured));
    const auto [entry, is_new] = group_of.try_emplace(std::move(values), groups.size());
    if (is_new) groups.emplace_back(member.alone, &entry->first);
    FleetGroup& group = groups[entry->second].first;
    if (!is_new) join(group, member.alone);
    group.cells.resize(usual.size());
    for (std::size_t trait = 0; trait < usual.size(); ++trait) {
      group.cells[trait].value = entry->first[trait];
      group.cells[trait].unmeasured += has_measured(member, trait) ? 0 : 1;
    }
  }
  // The platform is one scope that all have.
  comparison.has_no_case_in_common = !members_.empty() && std::ranges::count(runs_of_scope, std::ssize(members_)) < 2;
  sort_largest_first(groups, [](const auto& group) { return group.first.members.size(); });
  for (auto& [group, values] : groups) {
    group.behaviour = contrasts(*groups.front().second, *values);
    comparison.groups.push_back(std::move(group));
  }
  for (const auto& [trait, members_by_value] : settings_) {
    if (members_by_value.size() == 1) continue;
    Variation& variation =
        comparison.variations.emplace_back(Variation{trait, {members_by_value.begin(), members_by_value.end()}});
    sort_largest_first(variation.members_by_value, [](const auto& entry) { return entry.second.size(); });
  }
  for (const auto& [id, tally] : tallies_) {
    comparison.unlearnt_cases += tally.is_unlearnt ? 1 : 0;
    if (tally.excused > 0 && tally.answered + tally.excused == members_.size()) continue;
    ++comparison.cases;
    comparison.shared_cases += tally.answered == members_.size() ? 1 : 0;
  }
  comparison.slow = slow_pairs();
  comparison.speeds = run_speeds();
  add_legend(comparison);
  return comparison;
}

}  // namespace cts
