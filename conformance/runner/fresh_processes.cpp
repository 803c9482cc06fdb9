#include "base/text.hpp"
#include "runner/clean_up.hpp"
#include "runner/hung_pairs.hpp"
#include "runner/runner.hpp"

namespace cts {
namespace {

// By UUID, because ordinals differ from process to process.
std::string visible_devices(Visible visible, int own_gpu, const Platform& platform) {
  std::vector<std::string> uuids;
  for (const int gpu : gpus_seen(visible, own_gpu, platform.gpu_count())) uuids.push_back(platform.gpu(gpu).uuid);
  return joined(uuids, ",");
}

class FreshProcesses final : public ProcessPolicy {
 public:
  FreshProcesses(const CaseInfo& info, CaseJournal& journal, const Plan& plan, const Target& target,
                 const ResultsFolder& folder)
      : info_(info), journal_(journal), plan_(plan), target_(target), folder_(folder) {}

  CaseJournal& journal_of(const CaseRound& /*round*/) override { return journal_; }
  void take(const std::optional<CaseRound>& /*during*/, Record record) override { journal_.note(std::move(record)); }
  void take_trace(std::string_view lines) override { journal_.trace(lines); }

  LaunchConfig begin_launch(const CaseRounds& rounds) override {
    if (info_.needs_own_shm() && access("/dev/shm", W_OK) == 0) own_shm_.emplace("/dev/shm/ipc-cts-" + random_name());
    first_gpus_ = rounds.front().round.gpus;
    Rounds plain;
    for (const CaseRound& one : rounds) plain.push_back(one.round);
    LaunchConfig config = launch_config_for(plan_, rounds.front().repeat, std::move(plain));
    config.subject = info_.id;
    if (contains(info_.needs, Need::large_memory)) config.timeout *= 10;  // It may move hundreds of gigabytes.
    if (is_replay(info_.id)) config.replaying = {folder_.read_script(info_.id), plan_.timeout};
    if (const CaseLibrary* library = library_with(plan_.libraries, info_.id)) config.library = library->path;
    config.peers = peers_for(info_, plan_.platform);
    config.stuck_calls = folder_.stuck_calls();
    for (std::size_t role = 0; role < info_.roles.size(); ++role) {
      config.roles.push_back(info_.roles[role].name);
      auto& gpus = config.rounds.front().gpus;  // in the rank's own numbering
      if (gpus.empty() || info_.roles[role].visible == Visible::all) continue;
      gpus[role] = own_number(info_.roles[role].visible, gpus[role], plan_.platform.gpu_count());
    }
    return config;
  }

  void prepare(Command& command, int rank) override {
    command.output = journal_.log();
    if (own_shm_) command.shm_folder = own_shm_->path();
    if (info_.shape == Shape::every_pair) return;
    const auto index = static_cast<std::size_t>(rank);
    const RoleInfo& role = info_.roles.at(index);
    command.isolation = role.isolation;
    if (role.visible == Visible::all) return;
    const int gpu = first_gpus_.empty() ? 0 : first_gpus_.at(index);
    command.environment["CUDA_VISIBLE_DEVICES"] = visible_devices(role.visible, gpu, plan_.platform);
  }

  FollowUp end_launch(const std::optional<CaseRound>& last, const LaunchOutcome& outcome) override {
    own_shm_.reset();
    if (!outcome.early_end) return {};
    if (!outcome.stuck_call.empty()) folder_.add_stuck_call(outcome.stuck_call);
    FollowUp follow_up{.is_round_lost = true};
    for (Round& round : pair_by_pair(last->round)) follow_up.again.push_back({&info_, std::move(round), last->repeat});
    if (const std::string ailment = failure_after(outcome); !ailment.empty())
      follow_up.why_halted =
          fmt::format("stopping after {}, because the machine no longer answers: {}", info_.id, ailment);
    return follow_up;
  }

 private:
  [[nodiscard]] std::string failure_after(const LaunchOutcome& outcome) const {
    if (outcome.left_unkillable_rank) return "a rank cannot be killed, so it is stuck in the driver";
    return outcome.early_end->is<record::Timeout, record::Crash>() ? target_.ailment(plan_.platform, plan_.timeout)
                                                                   : "";
  }

  const CaseInfo& info_;
  CaseJournal& journal_;
  const Plan& plan_;
  const Target& target_;
  const ResultsFolder& folder_;
  std::optional<GuardedFolder> own_shm_;
  std::vector<int> first_gpus_;
};

}  // namespace

void run_case(const CaseInfo& info, int repeat, const Plan& plan, const Target& target, const ResultsFolder& folder) {
  CaseJournal journal{info, repeat, plan, folder};
  FreshProcesses processes{info, journal, plan, target, folder};
  HungPairs skips{folder};
  const auto [launches, skipped] = schedule(info, plan.platform);
  for (const Record& record : skipped) journal.note(record);
  for (const Rounds& one_launch : launches) {
    CaseRounds rounds;
    for (const Round& round : one_launch) rounds.push_back({&info, round, repeat});
    try {
      run_rounds(rounds, plan, target, processes, skips);
    } catch (const Halted&) {
      if (rounds.empty() && &one_launch == &launches.back()) journal.close();
      throw;
    }
  }
  journal.close();
}

}  // namespace cts
