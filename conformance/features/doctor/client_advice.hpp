// Whether a client would work here, and what it must be given. It follows from the client's file: none is run.
#pragma once

#include "features/doctor/claim_answers.hpp"

namespace cts {

// Which of a client's features it would use on this machine with given variables, and whether they work.
CTS_ENUM(FeatureStatus, works, not_applicable, not_checked, unknown, broken);

struct FeatureAdvice {
  std::string name{};
  FeatureStatus status = FeatureStatus::unknown;
  ClaimAnswer evidence{};
  bool is_default = true;   // or a variable turns it on
  bool is_avoided = false;  // by the settings
  std::vector<std::string> unchecked_claims{};
};

class ClientView {
 public:
  ClientView(const Client& client, const Results& results, const std::vector<CaseInfo>& cases, Variables present);

  // In the order of the client's.
  [[nodiscard]] const std::vector<FeatureAdvice>& features() const { return features_; }
  // The peers between which its variables let it go directly.
  [[nodiscard]] const std::set<Pair>& links() const { return links_; }
  [[nodiscard]] const std::vector<std::string>& cautions() const { return cautions_; }

  // It has a switch that is not yet set, and all that the client then uses has passed.
  [[nodiscard]] bool can_switch_off(const Feature& feature) const;

  // The least room in /dev/shm with which it runs on all the GPUs.
  [[nodiscard]] std::uint64_t shm_bytes() const;

 private:
  [[nodiscard]] bool is_switched_off(const Feature& feature) const;
  [[nodiscard]] bool does_without(const Feature& feature) const;
  [[nodiscard]] FeatureAdvice look_at(const Feature& feature) const;
  void add_caution(const Feature& feature, const FeatureAdvice& seen);
  [[nodiscard]] int host_links() const;

  const Client& client_;
  const Platform& platform_;
  Variables present_;
  std::set<Pair> links_;
  ClaimAnswers answers_;
  std::vector<FeatureAdvice> features_;
  std::vector<std::string> cautions_;
};

CTS_ENUM(ClientStatus, works, needs_setting, unknown, broken);

struct ClientAdvice {
  std::string name{};
  std::string title{};
  std::string checked_by_running{};
  ClientStatus status = ClientStatus::unknown;
  std::string why{};                   // if it is broken or unknown, or a setting does not explain itself
  std::vector<Workaround> settings{};  // that it still needs
  std::vector<FeatureAdvice> features{};
  bool shows_a_fault = false;  // A failed check has broken it, or spoiled data that it moves by default.
  std::vector<std::string> cautions{};
};

// A selection of the GPUs on which `doctor` has passed, and what it said of the clients there.
struct SoundGpus {
  Workaround selection;
  std::vector<ClientAdvice> clients;
};

// `present` holds the variables that are set, since a setting that is made already is not advised.
std::vector<ClientAdvice> advise_clients(const std::vector<Client>& clients, const Results& results,
                                         const std::vector<CaseInfo>& cases, const Variables& present,
                                         const std::optional<SoundGpus>& sound);

}  // namespace cts
