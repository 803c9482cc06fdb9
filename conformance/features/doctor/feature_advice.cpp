#include "base/text.hpp"
#include "features/doctor/client_advice.hpp"
#include "features/doctor/settings.hpp"

namespace cts {
namespace {

std::set<Pair> links_beyond_limit(const Client& client, const Platform& platform, const Variables& present) {
  std::set<Pair> unused;
  for (const LinkLimit& limit : client.link_limits) {
    if (!present.contains(limit.setting.name) || present.at(limit.setting.name) != limit.setting.value) continue;
    for (const Pair pair : platform.ordered_pairs()) {
      const auto is_of_class = [&](const auto& start) { return cell(platform.probed_links, pair).starts_with(start); };
      if (std::ranges::none_of(limit.links, is_of_class)) unused.insert(pair);
    }
  }
  return unused;
}

}  // namespace

ClientView::ClientView(const Client& client, const Results& results, const std::vector<CaseInfo>& cases,
                       Variables present)
    : client_(client),
      platform_(results.plan.platform),
      present_(std::move(present)),
      answers_(results, cases, links_beyond_limit(client, platform_, present_)) {
  const std::set<Pair> unused = links_beyond_limit(client, platform_, present_);
  for (const Pair pair : platform_.ordered_pairs()) {
    if (platform_.are_mutual_peers(pair) && !unused.contains(pair)) links_.insert(pair);
  }
  std::set<std::string> switched_off;
  for (const Feature& feature : client.features) {
    FeatureAdvice& seen = features_.emplace_back(look_at(feature));
    // A client whose features are all opt-in is judged by the first.
    seen.is_default = (!feature.is_opt_in && !feature.is_across_nodes) || features_.size() == 1 ||
                      variable_meeting(feature.turned_on_by, present_);
    if (is_switched_off(feature)) switched_off.insert(feature.name);
    seen.is_avoided = switched_off.contains(feature.name) || switched_off.contains(feature.part_of);
    if (!seen.is_avoided) add_caution(feature, seen);
  }
}

bool ClientView::is_switched_off(const Feature& feature) const {
  // Of two variables, one may turn it on and the other, which is not in force, have its switch.
  if (feature.workaround && contains(feature.turned_on_by.names, feature.workaround->name)) return false;
  return (feature.workaround && is_made(*feature.workaround, present_)) ||
         variable_meeting(feature.turned_off_by, present_);
}

// The client sees for itself that it cannot have the feature.
bool ClientView::does_without(const Feature& feature) const {
  if (feature.is_for_clusters) return std::ranges::none_of(platform_.gpus, std::mem_fn(&Gpu::is_in_cluster));
  const bool is_asked_for = feature.workaround && present_.contains(feature.workaround->name);
  const ClaimAnswer first = answers_.about(feature.claims.front(), feature.scope);
  return (first.answer == Answer::lacking && !first.is_fatal_lack) ||
         (platform_.driver_cuda_number() < feature.since_driver && !is_asked_for) ||
         (feature.is_tried_first && !first.has_wrong_data && answers_.always_fails(feature.claims.front()));
}

FeatureAdvice ClientView::look_at(const Feature& feature) const {
  FeatureAdvice seen{.name = feature.name, .evidence = answers_.about(feature.reliance())};
  std::optional<ClaimAnswer> fatal_lack;
  for (const auto& claim : feature.claims) {
    const ClaimAnswer one = answers_.about(claim, feature.scope);
    if (one.answer == Answer::not_checked) seen.unchecked_claims.push_back(claim);
    if (one.answer == Answer::lacking && (one.is_fatal_lack || feature.is_for_clusters)) fatal_lack = one;
  }
  const Answer answer = seen.evidence.answer;
  // With one GPU in sight the others may only be hidden, so what fails on it, or could not run, still counts.
  const bool is_out_of_use =
      feature.scope == Scope::peers && links_.empty() && (platform_.gpu_count() > 1 || answer <= Answer::moot);
  if (is_out_of_use || does_without(feature)) {
    seen.status = FeatureStatus::not_applicable;
    seen.evidence = {};
  } else if (fatal_lack || answer == Answer::fails) {
    seen.status = FeatureStatus::broken;
    seen.evidence = fatal_lack.value_or(seen.evidence);
  } else if (answer <= Answer::holds) {
    seen.status = answer == Answer::holds ? FeatureStatus::works : FeatureStatus::not_checked;
  }
  return seen;
}

void ClientView::add_caution(const Feature& feature, const FeatureAdvice& seen) {
  const std::string& first = feature.claims.front();
  if (feature.is_tried_first && seen.status == FeatureStatus::not_applicable && answers_.always_fails(first)) {
    cautions_.push_back(fmt::format("{} does without {}, since that is refused here ({})", client_.title, feature.name,
                                    answers_.about(first, Scope::either).why));
  }
  if (feature.is_across_nodes && seen.status == FeatureStatus::broken && feature.workaround) {
    cautions_.push_back(fmt::format("a job that spans several nodes needs {} for {} ({})", feature.workaround->text(),
                                    client_.title, seen.evidence.why));
  }
}

bool ClientView::can_switch_off(const Feature& feature) const {
  if (!feature.workaround || !feature.workaround->fallback || is_switched_off(feature)) return false;
  const Reliance& fallback = *feature.workaround->fallback;
  const auto holds = [&](const auto& claim) { return answers_.about(claim, fallback.scope).answer == Answer::holds; };
  return answers_.about(fallback).answer <= Answer::holds && std::ranges::all_of(fallback.claims, holds);
}

// A ring has one between each island of peers and the next.
int ClientView::host_links() const {
  int islands = 0;
  for (int gpu = 0; gpu < platform_.gpu_count(); ++gpu) {
    const auto leads_back = [&](Pair link) { return link.source == gpu && link.destination < gpu; };
    if (features_.front().is_avoided || std::ranges::none_of(links_, leads_back)) ++islands;
  }
  return islands > 1 ? islands : 0;
}

std::uint64_t ClientView::shm_bytes() const {
  const int ranks = platform_.gpu_count() * (variable_meeting(client_.shares_a_gpu_if, present_) ? 2 : 1);
  int mebibytes = 0;
  for (const Feature& feature : client_.features) {
    if (!feature.workaround || !feature.workaround->fallback || ranks == 1) continue;
    if (!is_switched_off(feature) && !does_without(feature)) continue;
    const Reliance& fallback = *feature.workaround->fallback;
    mebibytes += fallback.shm_mib_a_gpu * ranks + fallback.shm_mib_a_host_link * host_links();
  }
  return static_cast<std::uint64_t>(mebibytes) * mebibyte;
}

}  // namespace cts
