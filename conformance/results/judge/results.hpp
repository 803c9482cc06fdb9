// A whole run, judged.
#pragma once

#include <string>
#include <unordered_set>

#include "model/case_library.hpp"
#include "results/diagnosis/diagnosis.hpp"
#include "results/judge/affected_clients.hpp"
#include "results/judge/coverage.hpp"

namespace cts {

// Why a certificate is denied, from the least to the most grave. The gravest decides the exit code.
enum class Ground { not_hardware, not_learnt, finding };

struct Denial {
  std::string text;
  Ground ground = Ground::finding;
};

inline constexpr int results_format = 1;
inline constexpr double default_timeout = 60;
inline constexpr double default_step_timeout = 10;  // in `explore`

// How long `explore` goes on. One of the two is zero.
struct WalkBudget {
  std::uint64_t steps = 0;
  double seconds = 0;
};

CTS_DECLARE_JSON(WalkBudget);

// What was asked for. It is stored before the first case starts.
struct Plan {
  std::string version{};
  std::string program_hash{};
  Profile profile = Profile::standard;
  std::uint64_t seed = 0;
  double timeout = 0;
  int repeat = 1;
  bool disruptive = false;
  bool fail_fast = false;
  std::string sim{};
  std::string topology{};
  std::string fault{};
  std::string expected{};  // a file that the user named
  std::string preload{};   // the user's LD_PRELOAD
  std::vector<std::string> cases{};
  Platform platform{};
  std::string node{};  // as Slurm names it, or else the host's name
  std::string began{};
  std::set<Pair> pairs{};                     // that some case has a round for
  std::string ctest_run{};                    // names the run of ctest that wrote it, if one did
  std::optional<KernelLogMark> kernel_log{};  // where it ended when the run began
  bool shares_processes = false;              // as `doctor` does, so no expected file describes the run
  std::optional<WalkBudget> exploring{};      // Nor does any describe a run of `explore`.
  std::vector<std::string> excluded{};        // the cases that `run --exclude` took out
  std::string required{};                     // the value of `run --require`
  std::vector<std::string> launcher{};        // the command that starts each rank
  std::vector<std::string> bypassed{};        // the platform's layers that see no CUDA call, because of the simulator
  std::vector<CaseInfo> replays{};            // those of its cases that are made from traces
  bool names_cases = false;                   // by globs, and so asks what they saw
  std::vector<CaseLibrary> libraries{};       // of the user's own cases, so that the run can be judged without them

  [[nodiscard]] const CaseInfo* case_named(const std::string& id, const std::vector<CaseInfo>& catalogue) const {
    if (const CaseLibrary* library = library_with(libraries, id)) return find_case(library->cases, id);
    return find_case(is_replay(id) ? replays : catalogue, id);
  }
  [[nodiscard]] std::uint64_t seed_of(int number) const { return seed + static_cast<std::uint64_t>(number - 1); }
};

CTS_DECLARE_JSON(Plan);

// Those of the probe and of the ranks that stood in front of CUDA, by their names in an expected file.
std::set<std::string> layers_tested(const Plan& plan, std::vector<std::string> of_ranks);

struct Results {
  Plan plan{};
  std::string simulated{};  // as the probe and the ranks reported it
  std::string fault{};
  std::vector<std::string> layers{};  // that the probe or any rank had loaded
  std::string expected_file{};
  std::optional<NearMiss> near_miss{};
  std::vector<Difference> differences{};
  std::vector<Denial> unmet{};                 // of the plan's requirements
  std::vector<std::string> newer_than_file{};  // cases, and "case/check" in those that the file knows
  std::vector<CaseResult> cases{};
  FinalReadings readings{};
  std::vector<PairRow> matrix{};
  std::optional<Diagnosis> diagnosis{};
  std::vector<Unlearnt> unlearnt{};
  std::vector<AffectedClient> affected_clients{};
  int gpus_tested = 0;
  ExitCode code = ExitCode::unjudged;
};

// Keeps a long run small: of a later repeat, it drops the checks that say what an earlier one said.
class Abridger {
 public:
  CaseResult abridged(CaseResult result);

 private:
  std::unordered_set<std::string> seen_;
};

Results conclude(Plan plan, std::vector<CaseResult> cases, const Expectations& expectations,
                 FinalReadings readings = {});

}  // namespace cts
