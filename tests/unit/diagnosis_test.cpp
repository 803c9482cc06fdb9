#include "base/text.hpp"
#include "results/diagnosis/cause_summaries.hpp"
#include "results/diagnosis/causes.hpp"
#include "unit/samples.hpp"

namespace cts {
namespace {

using Ids = std::vector<std::string>;

// The cause that is diagnosed when these are all that the copies from GPU 0 to GPU 1 gave.
std::string cause_after(const std::vector<record::Body>& findings) {
  std::vector<Record> journal{{record::Begin{"a.b", {"claim"}}},
                              {record::Round{"0->1", Mechanism::copy_engine}, Pair{0, 1}}};
  for (const auto& finding : findings) journal.push_back({finding});
  journal.insert(journal.end(), {Record{record::RoundEnd{}}, Record{record::End{}}});
  const Platform platform = sample_platform(2);
  return conclude({.platform = platform}, {judge_case(interpret("a.b", 1, journal), {}, platform)}, {})
      .diagnosis.value()
      .cause;
}

record::Check failed_check(const std::string& seen, std::optional<int> result = {}) {
  record::Check check{.name = seen, .claim = "claim", .seen = seen};
  if (result) check.result = {seen, result};
  return check;
}

TEST(Refusals, AreBlockedCallsAndChecksThatSawAnError) {
  EXPECT_EQ(cause_after({record::Blocked{{"cudaMemcpyPeer", {"cudaErrorUnknown", 999}}}}), "refused");
  EXPECT_EQ(cause_after({failed_check("cudaErrorUnknown", 999)}), "refused");
  EXPECT_EQ(cause_after({failed_check("CUDA_ERROR_UNKNOWN", 999)}), "refused");
}

TEST(Refusals, AreNotKnownByHowAValueBegins) {
  EXPECT_EQ(cause_after({failed_check("cut short")}), "acs_unread");
  EXPECT_EQ(cause_after({failed_check("cudaSuccess", 0)}), "acs_unread");
  EXPECT_EQ(cause_after({record::Timeout{"cudaFree: did not return while a stream was held"}}), "acs_unread");
}

TEST(Refusals, DoNotHideWrongDataBesideThem) {
  EXPECT_EQ(cause_after({failed_check("cut short"), failed_check("cudaErrorUnknown", 999)}), "acs_unread");
}

// The causes of a case that ends so on one GPU.
Ids causes_on(const Host& host, const std::string& id, const record::Body& ending) {
  Platform platform = sample_platform();
  platform.host = host;
  const std::vector<Record> journal{{record::Begin{id, {"claim"}}}, {record::Round{}}, {ending}, {record::End{}}};
  const Results results = conclude({.platform = platform}, {judge_case(interpret(id, 1, journal), {}, platform)}, {});
  Ids causes;
  for (const Explanation& one : results.diagnosis.value_or(Diagnosis{}).explanations) causes.push_back(one.cause);
  return causes;
}

TEST(OneGpuCauses, NeedTheirEvidence) {
  const record::Blocked refusal{{"cudaIpcOpenEventHandle", {"cudaErrorMapBufferObjectFailed", 205}}};
  EXPECT_TRUE(causes_on({}, "a.b", refusal).empty());
  EXPECT_EQ(causes_on({}, "isolation.equal_pids", refusal), Ids{"process_numbers"});
  EXPECT_EQ(causes_on({}, "a.b", record::Crash{"SIGSYS"}), Ids{"seccomp"});
  Host cramped;
  cramped.shm = SharedMemory::full;
  cramped.gvisor = true;
  EXPECT_EQ(causes_on(cramped, "a.b", refusal), (Ids{"shared_memory", "sandbox"}));
}

TEST(HealthCauses, NativeAtomicsOutweighAReadingOfNoLinkUp) {
  Platform platform = sample_platform(2);
  platform.has_nvswitch_on_bus = true;
  for (Gpu& gpu : platform.gpus) gpu.nvlinks = NvLinks{.inactive = 18};
  EXPECT_TRUE(conclude({.platform = platform}, {}, {}).diagnosis);
  platform.has.push_back(Need::peer_atomics);
  EXPECT_FALSE(conclude({.platform = platform}, {}, {}).diagnosis);
}

TEST(HealthCauses, OneGpusMigInstancesNeedNoFabricManager) {
  Platform platform = sample_platform(2);
  for (Gpu& gpu : platform.gpus) gpu.fabric = FabricState::in_progress;
  EXPECT_TRUE(conclude({.platform = platform}, {}, {}).diagnosis);
  platform.gpus[1].pci = platform.gpus[0].pci;
  EXPECT_FALSE(conclude({.platform = platform}, {}, {}).diagnosis);
}

TEST(Causes, TheReferenceHasThoseOfTheTableAndNoOthers) {
  std::set<std::string> in_table;
  for (const auto* causes : {&pair_causes, &one_gpu_causes, &health_causes, &last_resorts}) {
    for (const Cause& cause : *causes) in_table.emplace(cause.id);
  }
  for (const StartCause cause : all_of<StartCause>()) in_table.insert(name_of(cause));
  std::set<std::string> in_manual;
  for (const CauseSummary& cause : cause_summaries) {
    in_manual.emplace(cause.id);
    EXPECT_TRUE(!cause.remedy.empty() && cause.remedy.size() <= 30) << cause.id;
  }
  EXPECT_EQ(in_table, in_manual);
}

}  // namespace
}  // namespace cts
