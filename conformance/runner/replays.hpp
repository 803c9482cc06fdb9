// Cases that are made from traced jobs. The plan describes each, and the results folder has its script.
#pragma once

#include "results/storage/results_folder.hpp"

namespace cts {

struct ReplayCase {
  CaseInfo info{};
  script::Script script{};
};

// `trace` has these, and `cli` passes them in.
struct ReplayMaker {
  // The traces that the folders are or hold. Each has only its id, and its folder as its source.
  std::function<std::vector<CaseInfo>(const std::vector<std::string>& folders)> find;
  // Throws if the job cannot be played there.
  std::function<ReplayCase(const CaseInfo& found, const Platform& platform)> make;
};

// Completes the plan's replays, adds them to its cases, and gives what `store_replays` takes once the folder has begun.
inline std::vector<ReplayCase> make_replays(Plan& plan, const ReplayMaker& maker) {
  std::vector<ReplayCase> made;
  for (CaseInfo& info : plan.replays) {
    info = made.emplace_back(maker.make(info, plan.platform)).info;
    plan.cases.push_back(info.id);
  }
  return made;
}

inline void store_replays(const std::vector<ReplayCase>& replays, const ResultsFolder& folder) {
  for (const auto& [info, script] : replays) folder.write_script(info.id, script);
}

}  // namespace cts
