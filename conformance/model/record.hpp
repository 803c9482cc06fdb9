// One line of a journal: what a rank or the supervisor saw, before anything is judged.
#pragma once

#include <optional>
#include <string>

#include "model/terms.hpp"

namespace cts {

enum class RecordKind {
  // Findings, written by ranks.
  check,
  observation,
  measurement,
  inconclusive,
  unsupported,
  unreleased,  // a close, free or destroy failed while cleaning up; the round goes on
  // Their context.
  step,
  via,
  latched,
  spoiled,  // the rank's latch gave up, so findings since `latched` prove nothing
  served_by,
  fault_fired,
  role_done,
  // Ways for a round to end early.
  blocked,
  gave_up,
  error,
  crash,
  timeout,
  // The journal's frame, written by the supervisor.
  begin,
  launch,
  round,
  round_end,
  end,
};

struct Record {
  RecordKind kind = RecordKind::step;
  std::string name{};
  std::string value{};  // the same from run to run; `detail` holds what is not
  std::string claim{};
  std::string wanted{};
  std::string detail{};
  bool agrees = false;
  std::optional<Pair> pair{};
  std::optional<Need> need{};
  std::optional<Mechanism> mechanism{};
  double number = 0;  // a measurement in the unit `value`, or a count
  double low = 0;
  double high = 0;
  std::string site{};
  std::string role{};
  double seconds = 0;         // since the case began
  bool by_neighbour = false;  // an inconclusive reading of the whole device, which another process may have moved

  [[nodiscard]] bool ends_round_early() const { return kind >= RecordKind::blocked && kind <= RecordKind::timeout; }
};

}  // namespace cts
