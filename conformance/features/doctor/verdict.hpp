// The verdict of `doctor`. Unlike that of a run, it weighs readings and speeds.
#pragma once

#include "features/doctor/client_advice.hpp"
#include "results/judge/requirements.hpp"
#include "results/judge/speeds.hpp"

namespace cts {

// Their numbers are the exit codes of Nagios.
CTS_ENUM(Health, works, degraded, broken, unknown);

CTS_ENUM(PeerState, works, broken, absent, unknown);

// What the user asks of the node.
struct Demands {
  std::vector<std::string> clients{};  // that must work; if none is named, all are reported and none must
  Requirements requirements{""};
  double least_bandwidth = 0;  // GB/s
};

struct PairHealth {
  Pair pair{};
  std::string link{};
  bool are_peers = false;
  Status status = Status::incomplete;
  std::optional<double> bandwidth{};
  bool is_slow = false;
  bool is_faster_staged = false;  // by far; healthy machines show it too
};

struct DoctorVerdict {
  Health health = Health::unknown;
  std::string reason{};  // a sentence, without its full stop
  std::string gist{};    // the same in a few words
  std::string remedy{};  // in a few words too, if one is known
  std::vector<std::string> other_reasons{};
  std::string last_output{};  // of the first rank that died
  std::string simulated{};
  std::string fault{};
  std::optional<Platform> platform{};
  PeerState peer_access = PeerState::unknown;
  std::vector<PairHealth> pairs{};
  std::optional<Workaround> sound_gpus{};
  std::vector<ClientAdvice> clients{};
  std::optional<Diagnosis> diagnosis{};
  std::vector<std::string> remarks{};  // sentences that change no verdict
};

DoctorVerdict verdict_of(const Results& results, const std::vector<CaseInfo>& cases, const std::vector<Client>& clients,
                         const Demands& demands, const Variables& present, const std::optional<SoundGpus>& sound = {});

// Of a node on which no case could run.
DoctorVerdict verdict_without_results(const StartProblem& problem, const std::vector<Client>& clients,
                                      const Demands& demands);
DoctorVerdict verdict_without_results(const std::string& reason, const std::vector<Client>& clients,
                                      const Demands& demands);

}  // namespace cts
