#include "judge/pair_matrix.hpp"

#include "base/text.hpp"

namespace cts {

bool PairRow::fails(Mechanism mechanism) const {
  return cells.contains(mechanism) && is_failure(cells.at(mechanism).status);
}

bool PairRow::passes(Mechanism mechanism) const {
  return cells.contains(mechanism) && cells.at(mechanism).status == Status::pass;
}

bool PairRow::fails() const {
  return std::any_of(cells.begin(), cells.end(), [](const auto& entry) { return is_failure(entry.second.status); });
}

std::vector<PairRow> pair_matrix(const std::vector<CaseResult>& cases, const Platform& platform) {
  const auto exists = [&](int gpu) { return gpu >= 0 && gpu < platform.gpu_count(); };
  std::map<Pair, PairRow> rows;
  for (const CaseResult& result : cases) {
    for (const Check& check : result.checks) {
      const bool is_evidence = check.status >= Status::pass && check.status < Status::incomplete;
      if (!check.pair || !check.mechanism || !is_evidence) continue;
      const Pair pair = *check.pair;
      if (!exists(pair.source) || !exists(pair.destination)) continue;
      PairRow& row =
          rows.try_emplace(pair, PairRow{pair, cell(platform.links, pair), cell(platform.peers, pair)}).first->second;
      PairCell& entry = row.cells[*check.mechanism];
      entry.status = std::max(entry.status, check.status);
      if (is_failure(check.status)) add_once(entry.values, check.value);
    }
  }
  std::vector<PairRow> matrix;
  matrix.reserve(rows.size());
  for (auto& [pair, row] : rows) matrix.push_back(std::move(row));
  return matrix;
}

}  // namespace cts
