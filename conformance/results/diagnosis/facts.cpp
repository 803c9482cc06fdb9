#include "results/diagnosis/facts.hpp"

#include "base/text.hpp"

namespace cts {
namespace {

void note_path(Facts& facts, Pair pair) {
  ++facts.pcie_paths;
  const auto path = facts.platform.path(pair);
  for (const Bridge& bridge : path.value_or(std::vector<Bridge>{})) facts.bridges[bridge.pci] = bridge;
  if (crosses(path, Acs::redirect)) {
    ++facts.paths_redirected;
  } else if (!path || crosses(path, Acs::unknown)) {
    ++facts.paths_unread;
  }
  for (const int number : {pair.source, pair.destination}) {
    const Gpu& gpu = facts.platform.gpu(number);
    if (gpu.iommu < facts.iommu) continue;
    facts.iommu = gpu.iommu;
    facts.iommu_detail = gpu.iommu_detail;
  }
}

// Cases that never reached the pair, as after --fail-fast, do not count against it. One that was cut short there does.
bool is_healthy(const PairRow& row) {
  const bool was_cut_short = is_failure(row.status) && row.status != Status::fail;
  return row.advertised && !was_cut_short &&
         (row.passes(Mechanism::copy_engine) || row.passes(Mechanism::kernel_store) || row.passes(Mechanism::ipc));
}

void note_row(Facts& facts, const PairRow& row) {
  if (row.pair.one_gpu()) return;
  if (row.fails()) {
    facts.failing.push_back(row);
    for (const auto& [mechanism, entry] : row.cells) {
      if (is_failure(entry.status)) add_once(facts.mechanisms, mechanism);
      for (const auto& value : entry.values) add_once(facts.values, value);
    }
    if (!is_nvlink(row.link)) note_path(facts, row.pair);
  } else if (is_healthy(row)) {
    facts.healthy.push_back(row);
    // Traffic that meets at the root complex goes there with or without redirection.
    const bool below_root = row.link == "PIX" || row.link == "PXB";
    if (below_root && crosses(facts.platform.path(row.pair), Acs::redirect)) ++facts.healthy_redirected;
  }
}

// The checks come in the order in which their rounds ran.
void note_transfer(Facts& facts, const Check& failed, Pair pair, std::set<int>& wedged) {
  const bool stops_gpu = failed.is_execution_error() || failed.status == Status::timeout;
  if (!pair.one_gpu()) {
    facts.only_refusals &= failed.is_refusal && !failed.is_execution_error();
    facts.has_wrong_data |= failed.status == Status::fail && !failed.is_refusal;
    constexpr int mapping_failed = 205;  // in the runtime and the driver alike
    facts.has_failed_mapping |= failed.error == mapping_failed;
    facts.has_execution_error |= failed.is_execution_error();
  }
  if (failed.crosses_link()) {
    if (stops_gpu) wedged.insert({pair.source, pair.destination});
  } else if (wedged.contains(pair.source) || wedged.contains(pair.destination)) {
    facts.fails_after_wedge = true;
  } else {
    (pair.one_gpu() ? facts.one_gpu_fails : facts.staged_fails) = true;
  }
}

void note_checks(Facts& facts) {
  std::set<int> wedged;
  for (const CaseResult& result : facts.results.cases) {
    // A walk over several GPUs does not say whether its failure crossed a link.
    if (result.run.gpus_walked() > 1) continue;
    for (const Check& check : result.checks) {
      // A lost round of many pairs is retried pair by pair, and those rounds tell where the failure lies.
      if (!is_failure(check.status) || (!check.pair && !check.round.empty())) continue;
      // A replay's bytes may have crossed several links.
      if (!check.pair && check.is_wrong_data && is_replay(result.run.id)) continue;
      if (!check.crosses_link() && check.verdict != Verdict::known) facts.local_failures.push_back({&result, &check});
      if (check.pair && check.mechanism && !check.is_relied_on) note_transfer(facts, check, *check.pair, wedged);
    }
  }
}

void find_common_gpus(Facts& facts) {
  std::set<std::pair<int, int>> links;
  for (const PairRow& row : facts.failing) links.insert(std::minmax(row.pair.source, row.pair.destination));
  for (const int gpu : facts.failing_gpus()) {
    const auto has_it = [gpu](const auto& link) { return link.first == gpu || link.second == gpu; };
    if (std::ranges::all_of(links, has_it)) facts.common_gpus.push_back(gpu);
  }
  if (std::ssize(facts.common_gpus) == facts.platform.gpu_count()) facts.common_gpus.clear();
}

// A counter that has gone down was reset.
ErrorCounters growth(const ErrorCounters& before, const ErrorCounters& after) {
  ErrorCounters grown;
  for (const auto counter : {&ErrorCounters::pcie_replays, &ErrorCounters::pcie_correctable,
                             &ErrorCounters::pcie_uncorrectable, &ErrorCounters::nvlink_errors}) {
    if (before.*counter && after.*counter >= before.*counter) grown.*counter = *(after.*counter) - *(before.*counter);
  }
  return grown;
}

}  // namespace

bool crosses(const std::optional<std::vector<Bridge>>& path, Acs acs) {
  return path && std::ranges::any_of(*path, [&](const Bridge& bridge) { return bridge.acs == acs; });
}

bool is_nvlink(std::string_view link) { return link.starts_with("NV"); }

bool is_geforce(const Gpu& gpu) { return gpu.name.find("GeForce") != std::string::npos; }

bool Facts::only_imports_fail() const {
  return mechanisms == std::vector{Mechanism::ipc} &&
         std::ranges::all_of(failing, [](const PairRow& row) { return row.passes(Mechanism::copy_engine); });
}

bool Facts::implicates_links() const {
  return !failing.empty() && !one_gpu_fails && !staged_fails && !only_refusals && !only_imports_fail();
}

std::set<int> Facts::failing_gpus() const {
  std::set<int> gpus;
  for (const PairRow& row : failing) gpus.insert({row.pair.source, row.pair.destination});
  return gpus;
}

std::vector<std::string> Facts::bridges_with(Acs acs) const {
  std::vector<std::string> addresses;
  for (const auto& [address, bridge] : bridges) {
    if (bridge.acs == acs) addresses.push_back(address);
  }
  return addresses;
}

std::set<int> Facts::gpus_logged(KernelEventKind kind) const {
  std::set<int> gpus;
  for (const KernelEvent& event : results.readings.kernel_events.value_or(std::vector<KernelEvent>{})) {
    if (event.kind == kind && event.gpu >= 0 && event.gpu < platform.gpu_count()) gpus.insert(event.gpu);
  }
  return gpus;
}

std::string Facts::labels_of(const std::set<int>& gpus) const {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> labels(gpus.size());
  std::ranges::transform(gpus, labels.begin(), [&](int gpu) { return platform.gpu_label(gpu); });
  return joined_briefly(labels, most_named);
}

Facts gather_facts(const Results& results) {
  Facts facts{results, results.plan.platform};
  for (const PairRow& row : results.matrix) note_row(facts, row);
  note_checks(facts);
  find_common_gpus(facts);
  const auto& gpus = facts.platform.gpus;
  facts.new_errors.resize(gpus.size());
  for (std::size_t gpu = 0; gpu < std::min(gpus.size(), results.readings.counters.size()); ++gpu)
    facts.new_errors[gpu] = growth(gpus[gpu].counters, results.readings.counters[gpu]);
  return facts;
}

}  // namespace cts
