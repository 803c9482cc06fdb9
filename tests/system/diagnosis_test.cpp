#include <set>

#include "system/commands.hpp"

namespace cts {
namespace {

using Labels = std::set<std::string>;

class Diagnoses : public Runs {
 protected:
  // pxb-4, with these lines added to its file.
  Ran on_variant(const std::string& lines) {
    return run({"--verbose", "--profile", "quick", "--sim",
                put("variant.toml", read_text(SOURCE_ROOT "/fixtures/machines/pxb-4.toml", mebibyte) + lines)});
  }

  [[nodiscard]] Json cause() const { return results()["diagnosis"]["cause"]; }

  // The pairs of the checks that are red; "none" stands for a check that names no pair.
  [[nodiscard]] Labels red_pairs() const {
    Labels pairs;
    const Json stored = results();
    for (const Json& one_case : stored["cases"]) {
      for (const Json& check : one_case["checks"]) {
        if (check["verdict"] == "regressed")
          pairs.insert(check.contains("pair") ? check["pair"].get<Pair>().label() : "none");
      }
    }
    return pairs;
  }

  void expect_acs_found(Words words) {
    words.insert(words.end(), {"--sim", "pxb-4-acs", "--verbose"});
    const Ran ran = run(words);
    EXPECT_TRUE(ends(ran, 1, "ACS redirect sends peer traffic up to the root complex, where the translating IOMMU"));
    for (const char* evidence : {"0->1, 1->0 (links: PXB)", "the data never arrived",
                                 "staged through the host are right", "bridge 0000:40:01.0"})
      EXPECT_TRUE(has(ran.text, evidence));
    EXPECT_EQ(red_pairs(), (Labels{"0->1", "1->0"}));
    const Json row = results()["pairs"][1];
    EXPECT_EQ(row["mechanisms"], Json({{"staged", "pass"},
                                       {"copy_engine", "fail"},
                                       {"kernel_load", "pass"},
                                       {"kernel_store", "fail"},
                                       {"ipc", "fail"}}));
  }
};
using SlowDiagnoses = Diagnoses;

const std::string loss = "loses_writes_between = [[0, 1]]\n";
const std::string redirect = "acs_redirect_above = [0, 1]\n";

TEST_F(Diagnoses, TheQuickProfileFindsAcs) { expect_acs_found({"--profile", "quick"}); }
TEST_F(SlowDiagnoses, TheStandardProfileFindsAcs) { expect_acs_found(multi_gpu_cases()); }

TEST_F(Diagnoses, AcsWithGoodDataIsNoFinding) {
  const Ran ran = on_variant(redirect + "iommu = \"DMA\"");
  EXPECT_TRUE(ends(ran, 0));
  EXPECT_FALSE(has(ran.text, "ACS"));
}

TEST_F(Diagnoses, LossWithAcsOffDoesNotBlameIt) {
  EXPECT_TRUE(ends(on_variant(loss), 1, "no bridge on the failing paths has ACS redirect on"));
  EXPECT_EQ(cause(), "pcie_path");
  on_variant(loss + "iommu = \"DMA\"");
  EXPECT_EQ(cause(), "iommu");
}

TEST_F(Diagnoses, AcsThatHealthyPairsCrossTooIsNotBlamed) {
  EXPECT_TRUE(ends(on_variant(loss + "acs_redirect_above = [0, 1, 2, 3]"), 1, "cross ACS redirect too"));
  EXPECT_EQ(cause(), "pcie_path");
}

TEST_F(Diagnoses, LossWithAcsUnreadableGivesTheCommandToReadIt) {
  const Ran ran = on_variant(loss + redirect + "acs_readable = false");
  EXPECT_TRUE(ends(ran, 1, "not established"));
  EXPECT_TRUE(has(ran.text, "0000:40:00.0 0000:40:01.0; do sudo lspci -vvv -s $b"));
  EXPECT_EQ(cause(), "acs_unread");
}

TEST_F(Diagnoses, LossOnEveryLinkStillHeedsTheReadings) {
  const std::string everywhere = "loses_writes_between = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]\n";
  EXPECT_TRUE(ends(on_variant(everywhere + "acs_redirect_above = [0, 1, 2, 3]"), 1, "no healthy pair to confirm it"));
  EXPECT_EQ(cause(), "acs");
  EXPECT_TRUE(ends(on_variant(everywhere), 1, "not established"));
  EXPECT_EQ(cause(), "every_link");
}

TEST_F(Diagnoses, AGuestIsNotToldToTurnAcsOff) {
  EXPECT_TRUE(ends(on_variant(loss + redirect + "virtual_machine = true"), 1, "do not turn ACS or the IOMMU off"));
  EXPECT_EQ(cause(), "hypervisor");
}

TEST_F(SlowDiagnoses, OtherPatternsHaveOtherCauses) {
  for (const auto& [fault, wanted] : {std::pair{"peer_copy_dropped", "not_the_link"},
                                      {"enable_refused", "refused"},
                                      {"lazy_flag_ignored", "import_only"}}) {
    run({"copy.*_delivery", "--sim", "pxb-4", "--fault", fault});
    EXPECT_EQ(cause(), wanted);
  }
  run({"copy.peer_delivery", "--sim", "nvswitch-8", "--fault", "lost_on_one_link"});
  EXPECT_EQ(cause(), "nvlink");
}

TEST_F(SlowDiagnoses, AHungPairLeavesEveryOtherPairItsResult) {
  EXPECT_TRUE(ends(
      run({"copy.all_to_all", "copy.*_delivery", "--sim", "pxb-4", "--fault", "one_link_hangs", "--timeout", "3"}), 1));
  const Json stored = results();
  for (const Json& one_case : stored["cases"]) {
    std::map<std::string, Labels> pairs_by_status;
    for (const Json& check : one_case["checks"]) {
      if (check.contains("pair")) pairs_by_status[check["status"]].insert(check["pair"].get<Pair>().label());
    }
    const char* of_hung = one_case["id"] == "copy.all_to_all" ? "timeout" : "inconclusive";
    EXPECT_EQ(pairs_by_status[of_hung], (Labels{"0->1", "1->0"})) << one_case["id"];
    pairs_by_status["pass"].insert({"0->1", "1->0"});
    EXPECT_EQ(pairs_by_status["pass"].size(), 13U) << one_case["id"];
  }
}

TEST_F(Diagnoses, TheTwoScopesOfALazyOpenAreToldApart) {
  for (const std::string scope : {"allocation", "device"}) {
    EXPECT_TRUE(ends(
        run({"peer.lazy_scope", "peer.lazy_kernel_load", "--disruptive", "--sim", "pxb-4,lazy_scope=" + scope}), 0));
    const Json stored = results();
    for (const Json& one_case : stored["cases"]) EXPECT_EQ(check_named(one_case, "0->1/scope")["value"], scope);
  }
}

}  // namespace
}  // namespace cts
