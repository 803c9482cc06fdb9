// The result of each mechanism for each pair of GPUs.
#pragma once

#include "judge/verdicts.hpp"

namespace cts {

struct PairCell {
  Status status = Status::unsupported;
  std::vector<std::string> values{};  // of its failures
};

struct PairRow {
  Pair pair{};
  std::string link{};
  bool advertised = false;  // whether the source is said to reach the destination's memory
  std::map<Mechanism, PairCell> cells{};

  [[nodiscard]] bool fails(Mechanism mechanism) const;
  [[nodiscard]] bool passes(Mechanism mechanism) const;
  [[nodiscard]] bool fails() const;
};

// A row for each pair that some case moved data over, 0->0 included.
std::vector<PairRow> pair_matrix(const std::vector<CaseResult>& cases, const Platform& platform);

}  // namespace cts
