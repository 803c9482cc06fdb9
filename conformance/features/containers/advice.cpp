#include "features/containers/pair_report.hpp"

namespace cts {

std::vector<Advice> advise(const PairResult& result) {
  const Halves& halves = result.halves;
  const bool events_fail = result.fails(Sharing::events);
  const bool others_fail = result.fails(Sharing::memory) || result.fails(Sharing::pools) || result.fails(Sharing::vmm);
  const bool apart = (events_fail || others_fail) && !halves.common_gpu();
  const bool private_shm = events_fail && !halves.share_shm();
  const bool other_user = events_fail && !halves.are_one_user();
  const bool unexplained = !apart && (others_fail || (events_fail && !private_shm && !other_user));
  const bool by_numbers =
      std::ranges::any_of(result.kinds, [](const auto& kind) { return kind.second.needs_different_numbers; });
  std::vector<Advice> advice;
  const auto about = [&](Obstacle obstacle) { return advice_on(obstacle, "the halves", halves.exporter.gpus.front()); };
  for (const auto& [obstacle, applies] : {std::pair{Obstacle::no_common_gpu, apart},
                                          {Obstacle::private_shm, private_shm},
                                          {Obstacle::other_user, other_user},
                                          {Obstacle::unknown, unexplained},
                                          {Obstacle::equal_pids, by_numbers}}) {
    if (applies) advice.push_back(about(obstacle));
  }
  if (!result.has_tried_equal_numbers && !halves.share_namespace("pid"))
    advice.emplace_back(about(Obstacle::equal_pids)).is_caution = true;
  return advice;
}

}  // namespace cts
