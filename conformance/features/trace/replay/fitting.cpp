#include "features/trace/replay/fitting.hpp"

#include <bit>
#include <numeric>

#include "base/text.hpp"

namespace cts::trace {
namespace {

constexpr Bytes gibibyte = Bytes{1} << 30U;
constexpr std::array foldings{Folding{},          Folding{32},       Folding{8},       Folding{3},
                              Folding{128, true}, Folding{32, true}, Folding{8, true}, Folding{3, true}};

struct GpuNeeds {
  std::set<int> used{};
  std::set<Pair> peers{};  // The first reaches the memory of the second.
  std::set<Pair> between_processes{};
};

// The GPU that a call lets in, and the one whose memory it is.
Pair reach_of(const JobCall& call, const TracedJob& job) {
  const bool is_grant = call.kind == Kind::grant || call.kind == Kind::grant_pool;
  return is_grant ? Pair{call.place, job.at(call.root).place} : Pair{call.gpu, call.place};
}

GpuNeeds gpu_needs_of(const TracedJob& job) {
  GpuNeeds needs;
  for (const JobCall& call : folded(job, {})) {
    if (call.kind == process_exit) continue;
    needs.used.insert({call.gpu, call.place});
    const bool grants = (call.kind == Kind::grant || call.kind == Kind::grant_pool) && call.value != 0;
    if (grants || call.kind == Kind::open || call.kind == Kind::enable_peer) needs.peers.insert(reach_of(call, job));
    if (call.is_import()) needs.between_processes.insert({call.gpu, call.place});
  }
  return needs;
}

class GpuSearch {
 public:
  GpuSearch(const Platform& platform, const GpuNeeds& needs) : platform_(platform), needs_(needs) {}

  [[nodiscard]] bool suits(const std::map<int, int>& numbers) const {
    const auto holds = [&](const std::set<Pair>& pairs, const auto& test) {
      return std::ranges::all_of(pairs, [&](Pair pair) {
        return pair.one_gpu() || !numbers.contains(pair.source) || !numbers.contains(pair.destination) ||
               test(Pair{numbers.at(pair.source), numbers.at(pair.destination)});
      });
    };
    return holds(needs_.peers, [&](Pair pair) { return cell(platform_.peers, pair); }) &&
           holds(needs_.between_processes, [&](Pair pair) { return platform_.allows_ipc(pair); });
  }

  // Each GPU keeps its number if it can.
  // NOLINTNEXTLINE(misc-no-recursion): once for each GPU.
  bool complete(std::map<int, int>& numbers) {
    if (numbers.size() == needs_.used.size()) return true;
    const int gpu = *std::next(needs_.used.begin(), std::ssize(numbers));
    for (int step = 0; step < platform_.gpu_count() && tries_left_-- > 0; ++step) {
      const int here = (gpu + step) % platform_.gpu_count();
      if (std::ranges::any_of(numbers, [&](const auto& entry) { return entry.second == here; })) continue;
      numbers[gpu] = here;
      if (suits(numbers) && complete(numbers)) return true;
      numbers.erase(gpu);
    }
    return false;
  }

 private:
  const Platform& platform_;
  const GpuNeeds& needs_;
  int tries_left_ = 100'000;
};

void add_omissions(const Omissions& omissions, std::vector<std::string>& remarks) {
  static const std::map<Omission, std::pair<const char*, const char*>> words{
      {Omission::other_host, {"log", "the other hosts, with {}"}},
      {Omission::importer, {"export", "any importer of {}, since the trace has none"}},
      {Omission::managed, {"allocation", "{} of managed memory, which is taken for the host's"}},
      {Omission::copy_form, {"transfer", "the pitched or batched call of {}, for which a plain one stands"}},
      {Omission::failure, {"call", "{} that failed in the job"}},
      {Omission::graph, {"time", "the work inside a graph, which was launched {}"}},
      {Omission::unknown_kernel, {"kernel", "{} whose arguments the trace lacks"}},
      {Omission::flag, {"call", "{} with which a stream waits for a value or writes one"}},
      {Omission::multicast, {"multicast object", "{}"}},
      {Omission::rows, {"pitched transfer", "all but the first and the last row of {}"}},
      {Omission::unknown_object, {"call", "{} on something that the trace lacks, or that is not on a GPU"}},
      {Omission::mistake, {"call", "{} that the rules do not allow"}}};
  std::vector<std::string> parts;
  for (const auto& [what, count] : omissions) {
    if (count > 0) parts.push_back(replaced(words.at(what).second, "{}", counted(count, words.at(what).first)));
  }
  if (!parts.empty()) remarks.push_back("Not played: " + joined(parts, "; ") + ".");
}

// A UUID starts with GPU, or with MIG.
std::optional<int> number_on(const Platform& platform, const TracedJob& job, int gpu) {
  for (int here = 0; here < platform.gpu_count(); ++here) {
    if (platform.gpu(here).uuid.ends_with(job.gpus.at(static_cast<std::size_t>(gpu)).substr(3))) return here;
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> is_between_peers(const JobCall& call, const TracedJob& job, const Platform& platform) {
  const auto [from, to] = reach_of(call, job);
  const auto source = number_on(platform, job, from);
  const auto destination = number_on(platform, job, to);
  if (!source || !destination) return std::nullopt;
  // A GPU reaches its own memory, but is no peer of itself.
  return source == destination ? call.kind != Kind::enable_peer : cell(platform.peers, {*source, *destination});
}

bool move_to(const Platform& platform, TracedJob& job) {
  const GpuNeeds needs = gpu_needs_of(job);
  if (std::ssize(needs.used) > platform.gpu_count())
    fail("its job used {}, and this machine has {}", counted(needs.used.size(), "GPU"), platform.gpu_count());
  std::map<int, int> numbers;
  for (const int gpu : needs.used) {
    if (const auto here = number_on(platform, job, gpu)) numbers[gpu] = *here;
  }
  GpuSearch search{platform, needs};
  const bool are_the_same = numbers.size() == needs.used.size() && search.suits(numbers);
  if (!are_the_same && !search.complete(numbers = {}))
    fail("its job shares between {}, and no {} here have peer access wherever it needs that",
         counted(needs.used.size(), "GPU"), needs.used.size());
  for (JobCall& call : job.calls) {
    call.gpu = numbers[call.gpu];
    call.place = numbers[call.place];
  }
  return are_the_same;
}

// Half of the free memory is left to others. A simulated GPU's is the host's, and is slow.
ReplayLimits limits_on(const Platform& platform, const std::vector<JobCall>& calls) {
  constexpr Bytes context_bytes = gibibyte * 5 / 8;
  const bool is_simulated = !platform.simulated.empty();
  ReplayLimits limits{.bytes_moved = is_simulated ? gibibyte : 16 * gibibyte};
  std::map<int, std::set<Id>> processes;
  for (const JobCall& call : calls) processes[call.gpu].insert(call.process);
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) {
    const auto contexts = static_cast<Bytes>(std::min(processes[gpu].size(), limits.processes));
    const auto free = static_cast<Bytes>(platform.gpu(gpu).free_bytes);
    limits.room.push_back(is_simulated ? std::min(free, gibibyte) / 2 : (free - contexts * context_bytes) / 2);
  }
  return limits;
}

FittedReplay fit_replay(const TracedJob& job, const Platform& platform) {
  const auto* folding = foldings.begin();
  std::vector<JobCall> calls = folded(job, *folding);
  ReplayLimits limits = limits_on(platform, calls);
  Bytes largest = 0;
  for (const JobCall& call : calls)
    largest = std::max(largest, call.root == call.id && call.kind != Kind::reserve ? call.size : 0);
  FittedReplay fitted;
  for (const BuiltReplay& built = fitted.built;;) {
    fitted.built = build_replay(calls, limits);
    if (built.shortage == Shortage::none) break;
    // Each allocation is filled once and compared at least twice, however few the turns.
    const bool is_too_large =
        built.shortage == Shortage::room || (built.shortage == Shortage::bytes && largest > rules::block_size &&
                                             4 * built.bytes_allocated > limits.bytes_moved);
    if (!is_too_large && folding + 1 != foldings.end()) {
      calls = folded(job, *++folding);
    } else if (built.shortage != Shortage::steps && largest > rules::block_size) {
      limits.largest_allocation = largest = static_cast<Bytes>(std::bit_ceil(static_cast<Word>(largest)) / 2);
    } else {
      fitted.remarks.emplace_back("Only the start of the job fits, so the replay stops there.");
      break;
    }
  }
  const auto transfers = [](const std::vector<JobCall>& all) {
    return static_cast<std::size_t>(std::ranges::count_if(all, &JobCall::moves_data));
  };
  const auto imports = [](const std::vector<JobCall>& all) {
    return static_cast<std::size_t>(std::ranges::count_if(all, &JobCall::is_import));
  };
  if (const std::size_t repeats =
          job.repeats_left_out + transfers(job.calls) - transfers(calls) + imports(job.calls) - imports(calls))
    fitted.remarks.push_back(fmt::format("Loops are folded to {} turns{}, which leaves out {}.", folding->repeats,
                                         folding->is_rough ? " for each magnitude of size" : "",
                                         counted(repeats, "call")));
  if (fitted.built.allocations_scaled > 0)
    fitted.remarks.push_back(fmt::format("To fit, it has scaled {} down to {}.",
                                         counted(fitted.built.allocations_scaled, "allocation"),
                                         size_in_words(largest)));
  if (job.is_cut) fitted.remarks.emplace_back("Only the job's first million sharing calls were read.");
  Omissions omissions = job.omissions;
  omissions[Omission::mistake] = fitted.built.calls_refused;
  add_omissions(omissions, fitted.remarks);
  return fitted;
}

}  // namespace cts::trace
