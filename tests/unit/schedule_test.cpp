#include "model/schedule.hpp"

#include <set>

#include "unit/samples.hpp"

namespace cts {
namespace {

CaseInfo shaped(Shape shape, std::size_t roles, Pairs pairs = Pairs::any) {
  return {.id = "a.b", .shape = shape, .pairs = pairs, .roles = std::vector<RoleInfo>(roles)};
}

TEST(Schedules, ASweepHasOneRankAGpuAndOneMore) {
  for (const int gpus : {1, 2, 8, 64}) {
    auto launches = schedule(shaped(Shape::every_pair, 2), sample_platform(static_cast<std::size_t>(gpus))).launches;
    ASSERT_EQ(launches.size(), 1U);
    EXPECT_EQ(launches[0].size(), static_cast<std::size_t>(gpus * (gpus - 1) + 1));
    EXPECT_EQ(renumber_ranks(launches[0]), gpus + 1);
    EXPECT_NE(launches[0][0].players[0], launches[0][0].players[1]);
  }
}

TEST(Schedules, AnAllToAllCoversEveryPairWithinThePeerLimit) {
  for (const std::size_t gpus : {9U, 10U, 20U}) {
    const Rounds rounds = schedule(shaped(Shape::all_at_once, 1), sample_platform(gpus)).launches.at(0);
    EXPECT_EQ(rounds.size() == 1, gpus == 9);
    std::multiset<Pair> covered;
    for (const Round& round : rounds) {
      std::map<int, std::set<int>> peers;
      for (const Pair pair : round.pairs) {
        covered.insert(pair);
        if (!pair.one_gpu()) peers[pair.source].insert(pair.destination);
      }
      for (const auto& [gpu, its_peers] : peers) EXPECT_LE(its_peers.size(), 8U);
    }
    EXPECT_EQ(covered.size(), gpus * (gpus - 1) + 1);
    EXPECT_EQ(std::set<Pair>(covered.begin(), covered.end()).size(), covered.size());
  }
}

TEST(Schedules, PairsThatAreNotPeersAreSkippedByName) {
  Platform platform = sample_platform(3);
  platform.peers[0][2] = false;
  const Schedule planned = schedule(shaped(Shape::every_pair, 2, Pairs::peers), platform);
  EXPECT_EQ(planned.launches.at(0).size(), 5U);
  ASSERT_EQ(planned.skipped.size(), 2U);
  EXPECT_EQ(planned.skipped[0].pair, (Pair{0, 2}));
}

TEST(Schedules, LabelsFromAFileDoNotChangeWhatRuns) {
  Platform platform = sample_platform(3);
  platform.links[0][2] = "NV4";
  EXPECT_EQ(schedule(shaped(Shape::each_link, 2), platform).launches.size(), 1U);
  platform.probed_links = platform.links;
  EXPECT_EQ(schedule(shaped(Shape::each_link, 2), platform).launches.size(), 2U);
}

}  // namespace
}  // namespace cts
