// What the reports say of the clients that need what failed.
#pragma once

#include "base/text.hpp"
#include "results/judge/affected_clients.hpp"

namespace cts {

inline constexpr std::string_view about_affected_clients =
    "The source code of these clients uses what failed. None of them was run here.";

// How to keep the client from using the feature.
inline std::string avoidance_text(const Feature& feature) {
  const auto& workaround = feature.workaround;
  if (!workaround) return feature.is_opt_in ? "used only on request" : "no switch is known";
  return fmt::format("{}{} {}", feature.is_opt_in ? "used only on request; " : "",
                     workaround->kind == WorkaroundKind::build_option ? "avoid it by building with" : "avoid it with",
                     workaround->text());
}

// A line for each feature, or for each client if that would be many. Known deviations are left out.
inline std::vector<std::string> affected_client_lines(const std::vector<AffectedClient>& clients) {
  constexpr std::size_t most_features = 16;
  constexpr std::size_t most_claims = 3;
  std::vector<std::string> by_feature;
  std::vector<std::string> by_client;
  for (const AffectedClient& client : clients) {
    std::vector<std::string> features;
    for (const AffectedFeature& one : client.features) {
      if (one.by_known_deviations_alone) continue;
      const Feature& feature = one.feature;
      by_feature.push_back(fmt::format("{}, {}: needs {}; {}", client.title, feature.name,
                                       joined_briefly(one.claims, most_claims), avoidance_text(feature)));
      features.push_back(fmt::format("{} ({})", feature.name, avoidance_text(feature)));
    }
    if (!features.empty()) by_client.push_back(client.title + ": " + joined(features, "; "));
  }
  return by_feature.size() > most_features ? by_client : by_feature;
}

// The one line for features that only known deviations touch; empty if there are none.
inline std::string known_deviations_line(const std::vector<AffectedClient>& clients) {
  std::vector<std::string> titles;
  std::vector<std::string> claims;
  for (const AffectedClient& client : clients) {
    for (const AffectedFeature& one : client.features) {
      if (!one.by_known_deviations_alone) continue;
      add_once(titles, client.title);
      for (const auto& claim : one.claims) add_once(claims, claim);
    }
  }
  if (titles.empty()) return "";
  return fmt::format("Known deviations from {} touch what these clients need: {}", joined(claims), joined(titles));
}

}  // namespace cts
