#include "model/schedule.hpp"
#include "results/judge/numbering.hpp"

namespace cts {
namespace {

template <class Cell>
Matrix<Cell> reordered(const Matrix<Cell>& matrix, const Numbering& numbering) {
  if (matrix.size() != numbering.size()) return matrix;
  Matrix<Cell> result = matrix;
  for (std::size_t from = 0; from < matrix.size(); ++from) {
    for (std::size_t to = 0; to < matrix.size(); ++to)
      result[static_cast<std::size_t>(numbering[from])][static_cast<std::size_t>(numbering[to])] = matrix[from][to];
  }
  return result;
}

// A case that runs on one pair of each class of link takes the first, and under other numbers that is another pair.
Pair stand_in_for(Pair pair, const CaseInfo& info, const Platform& platform) {
  if (info.shape != Shape::each_link) return pair;
  for (const Pair chosen : schedule(info, platform).pairs()) {
    if (link_class(chosen, platform) == link_class(pair, platform)) return chosen;
  }
  return pair;
}

}  // namespace

ExpectedFile renumbered(ExpectedFile file, const Platform& platform, const std::vector<CaseInfo>& cases) {
  const auto numbering = find_numbering(file, platform);
  if (!numbering || std::ranges::is_sorted(*numbering)) return file;
  file.links = reordered(file.links, *numbering);
  file.peers = reordered(file.peers, *numbering);
  std::map<std::string, Pair> pairs;  // by the file's label. 0->0 is whichever GPU comes first, and stays.
  for (const Pair pair : platform.ordered_pairs()) {
    pairs[pair.label()] = {(*numbering)[static_cast<std::size_t>(pair.source)],
                           (*numbering)[static_cast<std::size_t>(pair.destination)]};
  }
  for (auto& [key, line] : std::exchange(file.lines, {})) {
    const auto start = key.find('/') + 1;
    const std::string label = key.substr(start, key.find('/', start) - start);
    std::string name = key;
    if (pairs.contains(label)) {
      const CaseInfo* info = find_case(cases, key.substr(0, start - 1));
      name.replace(start, label.size(),
                   (info != nullptr ? stand_in_for(pairs.at(label), *info, platform) : pairs.at(label)).label());
    }
    file.lines[name] = std::move(line);
  }
  return file;
}

}  // namespace cts
