// The facts in words.
#include "base/text.hpp"
#include "results/diagnosis/facts.hpp"

namespace cts {
namespace {

using Texts = std::vector<std::string>;

std::string pairs_and_links(const std::vector<PairRow>& rows) {
  constexpr std::size_t most_named = 8;
  Texts labels;
  Texts links;
  for (const PairRow& row : rows) {
    if (labels.size() < most_named) labels.push_back(row.pair.label());
    add_once(links, row.link);
  }
  if (rows.size() > most_named) labels.push_back(fmt::format("{} more", rows.size() - most_named));
  return fmt::format("{} (links: {})", joined(labels), joined(links));
}

void describe_paths(const Facts& facts, Texts& evidence) {
  for (const auto& [address, bridge] : facts.bridges) {
    if (bridge.acs != Acs::redirect) continue;
    evidence.push_back(fmt::format("bridge {} on a failing path has ACS redirect on ({})", address, bridge.acs_detail));
  }
  if (const auto unread = facts.bridges_with(Acs::unknown); !unread.empty()) {
    evidence.push_back(fmt::format("ACS is unknown on {}: {}", joined(unread), facts.bridges.at(unread[0]).acs_detail));
  } else if (facts.bridges.empty()) {
    evidence.emplace_back("no bridge between the GPUs is visible from here, so ACS is unknown");
  } else if (facts.paths_redirected == 0) {
    evidence.emplace_back("no bridge on the failing paths has ACS redirect on");
  }
  if (facts.healthy_redirected > 0)
    evidence.push_back(counted(facts.healthy_redirected, "healthy pair") + " cross ACS redirect too");
  static const std::map<Iommu, const char*> modes{{Iommu::unknown, "the IOMMU's mode is unknown"},
                                                  {Iommu::none, "no IOMMU is visible"},
                                                  {Iommu::passthrough, "the IOMMU passes addresses through"},
                                                  {Iommu::translating, "the IOMMU translates"}};
  evidence.push_back(fmt::format("{} ({})", modes.at(facts.iommu), facts.iommu_detail));
}

void describe_pairs(const Facts& facts, Texts& evidence) {
  Texts mechanisms(facts.mechanisms.size());
  std::ranges::transform(facts.mechanisms, mechanisms.begin(), name_of<Mechanism>);
  evidence.insert(
      evidence.end(),
      {fmt::format("failing: {}", pairs_and_links(facts.failing)), "on " + facts.labels_of(facts.failing_gpus()),
       facts.healthy.empty() ? "no pair of peers delivered rightly" : "right: " + pairs_and_links(facts.healthy),
       fmt::format("by {}, seen as: {}", joined(mechanisms), joined(facts.values, "; "))});
  const auto stages_rightly = [](const PairRow& row) { return row.passes(Mechanism::staged); };
  if (facts.has_execution_error) evidence.emplace_back("the GPU met the error while it carried out the transfer");
  if (facts.one_gpu_fails) evidence.emplace_back("the pair 0->0, which crosses no link, fails too");
  if (facts.staged_fails) {
    evidence.emplace_back("copies staged through the host fail too");
  } else if (facts.fails_after_wedge) {
    evidence.emplace_back("transfers that cross no link fail only on GPUs that a direct one had faulted or hung");
  } else if (std::ranges::all_of(facts.failing, stages_rightly)) {
    evidence.emplace_back("only with peer access on: copies staged through the host are right");
  }
  if (facts.pcie_paths > 0) describe_paths(facts, evidence);
  if (facts.is_guest()) evidence.emplace_back("this is a virtual machine, which hides its host's bridges and IOMMU");
}

// The lines themselves stay in readings.json, since they name other people's processes.
void describe_kernel_log(const Facts& facts, Texts& evidence) {
  const auto& events = facts.results.readings.kernel_events;
  if (!events) return;
  if (events->empty() && !facts.failing.empty())
    evidence.emplace_back("during the run the kernel logged no Xid, IOMMU fault or PCIe error for these GPUs");
  for (const KernelEvent& event : *events) {
    if (event.gpu < 0 || event.gpu >= facts.platform.gpu_count()) continue;
    const std::string what = event.kind == KernelEventKind::xid           ? fmt::format("Xid {}", event.xid)
                             : event.kind == KernelEventKind::iommu_fault ? "an IOMMU fault"
                                                                          : "a PCIe error";
    add_once(evidence,
             fmt::format("during the run the kernel logged {} for {}", what, facts.platform.gpu_label(event.gpu)));
  }
}

void describe_counters(const Facts& facts, Texts& evidence) {
  for (int gpu = 0; const ErrorCounters& grown : facts.new_errors) {
    Texts parts;
    for (const auto& [count, noun] : {std::pair{grown.pcie_replays, "PCIe replay"},
                                      {grown.pcie_correctable, "corrected PCIe error"},
                                      {grown.pcie_uncorrectable, "uncorrected PCIe error"},
                                      {grown.nvlink_errors, "NVLink error"}}) {
      if (count > 0U) parts.push_back(counted(*count, noun));
    }
    const std::string label = facts.platform.gpu_label(gpu++);
    if (!parts.empty()) evidence.push_back(fmt::format("during the run {} counted {}", label, joined(parts)));
  }
}

}  // namespace

std::vector<std::string> evidence_in(const Facts& facts) {
  constexpr std::size_t most_named = 4;
  Texts evidence;
  if (!facts.failing.empty()) describe_pairs(facts, evidence);
  Texts cases;
  for (const LocalFailure& failure : facts.local_failures) add_once(cases, failure.result->run.id);
  if (facts.failing.empty() && !cases.empty())
    evidence.push_back("failing without crossing a link: " + joined_briefly(cases, most_named));
  describe_kernel_log(facts, evidence);
  describe_counters(facts, evidence);
  return evidence;
}

}  // namespace cts
