#include "features/doctor/client_advice.hpp"

#include "base/text.hpp"
#include "features/doctor/settings.hpp"

namespace cts {
namespace {

void add_setting(std::vector<Workaround>& settings, const Workaround& added) {
  const auto same = std::ranges::find_if(settings, [&](const auto& one) { return one.name == added.name; });
  (same == settings.end() ? settings.emplace_back() : *same) = added;
}

void worsen(ClientAdvice& advice, ClientStatus status, const std::string& why) {
  if (status <= advice.status) return;
  advice.status = status;
  advice.why = why;
}

class Adviser {
 public:
  Adviser(const std::vector<Client>& clients, const Results& results, const std::vector<CaseInfo>& cases)
      : clients_(clients), results_(results), cases_(cases), platform_(results.plan.platform) {}

  [[nodiscard]] ClientAdvice advise(const Client& client, Variables present) const {
    ClientAdvice advice = advise_alone(client, present);
    present.insert(client.sets.begin(), client.sets.end());
    for (const Client& other : clients_) {
      const bool is_used = platform_.gpu_count() > 1 && contains(client.uses, other.name);
      if (is_used || contains(client.built_on, other.name)) include(advice, advise_alone(other, present));
    }
    if (advice.status != ClientStatus::needs_setting) advice.settings.clear();
    return advice;
  }

 private:
  static void include(ClientAdvice& advice, const ClientAdvice& used) {
    for (const Workaround& setting : used.settings) add_setting(advice.settings, setting);
    for (const auto& caution : used.cautions) add_once(advice.cautions, caution);
    const std::string why = used.why.empty() ? "" : fmt::format("through {}, {}", used.title, used.why);
    worsen(advice, used.status, why);
    if (advice.why.empty() && advice.status == used.status) advice.why = why;
  }

  [[nodiscard]] ClientView view_of(const Client& client, const Variables& present) const {
    return {client, results_, cases_, present};
  }

  // The limit that keeps most links, if the client's first feature works over those.
  [[nodiscard]] std::optional<Workaround> best_link_limit(const Client& client, Variables present) const {
    std::optional<Workaround> best;
    std::size_t most_links = 0;
    for (const LinkLimit& limit : client.link_limits) {
      present[limit.setting.name] = limit.setting.value;
      const ClientView view = view_of(client, present);
      if (view.links().size() <= most_links || view.features().front().status != FeatureStatus::works) continue;
      most_links = view.links().size();
      best = limit.setting;
    }
    return best;
  }

  // The next switch that is needed, for its feature's own sake or for that of a part. A whole comes before its parts.
  [[nodiscard]] std::optional<Workaround> next_setting(const Client& client, const Variables& present) const {
    const ClientView view = view_of(client, present);
    const auto is_in_the_way = [&](std::size_t index) {
      const FeatureAdvice& feature = view.features()[index];
      return feature.is_default && !feature.is_avoided && feature.status == FeatureStatus::broken;
    };
    for (std::size_t index = 0; index < client.features.size(); ++index) {
      const Feature& feature = client.features[index];
      if (!view.can_switch_off(feature)) continue;
      bool is_needed = is_in_the_way(index);
      for (std::size_t part = index + 1; part < client.features.size(); ++part) {
        const Feature& other = client.features[part];
        is_needed |= other.part_of == feature.name && is_in_the_way(part) && !view.can_switch_off(other);
      }
      if (!is_needed) continue;
      const auto limit = index == 0 && is_in_the_way(0) ? best_link_limit(client, present) : std::nullopt;
      return limit ? limit : switch_for(feature, present);
    }
    return std::nullopt;
  }

  void weigh_shm(const ClientView& view, ClientAdvice& advice) const {
    const std::uint64_t needed = view.shm_bytes();
    const std::uint64_t free = platform_.host.shm_free_bytes.value_or(needed);
    if (free >= needed) return;
    // A job makes several communicators, and each takes as much again.
    advice.settings.push_back({WorkaroundKind::flag, fmt::format("--shm-size={}g", platform_.gpu_count())});
    advice.why = fmt::format(
        "it needs at least {} MiB in /dev/shm, which has {} free; in Kubernetes, mount an emptyDir with medium: Memory "
        "there",
        needed / mebibyte, free / mebibyte);
  }

  static void weigh_features(ClientAdvice& advice) {
    for (const FeatureAdvice& feature : advice.features) {
      if (!feature.is_default) continue;
      const ClaimAnswer& evidence = feature.evidence;
      advice.shows_a_fault |= evidence.answer == Answer::fails && (evidence.has_wrong_data || !feature.is_avoided);
      // What rests on a failure that the settings avoid has nothing more to tell.
      const bool is_excused =
          evidence.answer == Answer::moot && std::ranges::any_of(advice.features, [](const FeatureAdvice& other) {
            return other.is_avoided && other.status == FeatureStatus::broken;
          });
      if (feature.is_avoided || is_excused || feature.status < FeatureStatus::not_checked) continue;
      worsen(advice, feature.status == FeatureStatus::broken ? ClientStatus::broken : ClientStatus::unknown,
             fmt::format("{} ({})", feature.name, evidence.why.empty() ? "not checked" : evidence.why));
    }
  }

  void weigh_machine(const Client& client, ClientAdvice& advice) const {
    const auto pairs = platform_.ordered_pairs();
    const bool lacks_peers = !std::ranges::all_of(pairs, [&](Pair pair) { return platform_.are_mutual_peers(pair); });
    const auto leave_unchecked = [&](const std::string& need) {
      if (!need.empty()) worsen(advice, ClientStatus::unknown, need + ", which was not checked");
    };
    if (lacks_peers && client.needs_peers)
      worsen(advice, ClientStatus::broken, "it needs peer access between all the GPUs");
    if (lacks_peers) leave_unchecked(client.unchecked_without_peers);
    if (!pairs.empty() && platform_.gpu(0).mig == Switch::on) leave_unchecked(client.unchecked_on_mig);
  }

  // Each setting is taken before the next is chosen, since it may lead the client to another feature.
  [[nodiscard]] ClientAdvice advise_alone(const Client& client, const Variables& given) const {
    ClientAdvice advice{client.name, client.title, client.checked_by_running, ClientStatus::works};
    Variables present = given;
    for (std::size_t left = client.features.size(); left > 0; --left) {
      const auto setting = next_setting(client, present);
      if (!setting) break;
      add_setting(advice.settings, *setting);
      present[setting->name] = setting->value;
    }
    const ClientView before = view_of(client, given);
    const ClientView after = view_of(client, present);
    advice.features = after.features();
    for (std::size_t index = 0; index < advice.features.size(); ++index) {
      // What the settings have put right is shown as it was found.
      FeatureAdvice& feature = advice.features[index];
      const FeatureAdvice& found = before.features()[index];
      if (found.status != FeatureStatus::broken || !found.is_default) continue;
      const bool is_avoided = feature.is_avoided || !feature.is_default || feature.status < FeatureStatus::not_checked;
      (feature = found).is_avoided = is_avoided;
    }
    advice.cautions = after.cautions();
    weigh_shm(after, advice);
    if (!advice.settings.empty()) advice.status = ClientStatus::needs_setting;
    weigh_features(advice);
    weigh_machine(client, advice);
    return advice;
  }

  const std::vector<Client>& clients_;
  const Results& results_;
  const std::vector<CaseInfo>& cases_;
  const Platform& platform_;
};

void send_to_sound_gpus(ClientAdvice& advice, const ClientAdvice& there, const Workaround& selection) {
  if (advice.status != ClientStatus::broken || there.status > ClientStatus::needs_setting) return;
  advice.status = ClientStatus::needs_setting;
  advice.why = there.why;
  advice.settings = there.settings;
  advice.settings.push_back(selection);
  for (std::size_t index = 0; index < advice.features.size(); ++index) {
    const FeatureAdvice& then = there.features[index];
    advice.features[index].is_avoided = then.is_avoided || then.status < advice.features[index].status;
  }
}

}  // namespace

std::vector<ClientAdvice> advise_clients(const std::vector<Client>& clients, const Results& results,
                                         const std::vector<CaseInfo>& cases, const Variables& present,
                                         const std::optional<SoundGpus>& sound) {
  const Adviser adviser{clients, results, cases};
  std::vector<ClientAdvice> all;
  for (std::size_t index = 0; index < clients.size(); ++index) {
    all.push_back(adviser.advise(clients[index], present));
    if (sound) send_to_sound_gpus(all.back(), sound->clients.at(index), sound->selection);
  }
  return all;
}

}  // namespace cts
