// A trace as a case.
#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/trace/folder.hpp"
#include "features/trace/replay/fitting.hpp"

namespace cts::trace {
namespace {

std::string replay_id_for(const fs::path& folder) {
  constexpr std::size_t longest_name = 60;
  std::string name =
      (fs::absolute(folder) / "").lexically_normal().parent_path().filename().string().substr(0, longest_name);
  for (char& letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    letter = byte < 128 && std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
  }
  return fmt::format("{}.{}", replay_area, name.empty() ? "job" : name);
}

void add_declarations(const script::Script& script, CaseInfo& info) {
  static const std::map<std::string, Need> needs{{"cudaIpcGetMemHandle", Need::legacy_memory},
                                                 {"cudaIpcGetEventHandle", Need::events},
                                                 {"cudaMemPoolCreate", Need::pools},
                                                 {"cudaMemPoolExportToShareableHandle", Need::pool_export},
                                                 {"cuMemCreate", Need::vmm}};
  for (const script::Process& process : script.processes) info.roles.push_back({process.role});
  for (const script::Step& step : script.steps) {
    const auto* call = step.as<script::Call>();
    if (call != nullptr && needs.contains(call->function)) add_once(info.needs, needs.at(call->function));
    if (const auto* check = step.as<script::Check>()) add_once(info.claims, check->claim);
  }
}

ReplayCase replay_of(CaseInfo info, const Platform& platform) {
  Judgement judgement = judge_logs(TraceFolder{info.source}.log_files());
  std::set<Moment> refusals;
  for (const Breach& breach : judgement.breaches) {
    if (breach.rule == id_of(CallRule::call_refused)) refusals.emplace(breach.call.log, breach.call.time);
  }
  TracedJob job = read_job(judgement.logs, refusals);
  const bool is_on_its_gpus = move_to(platform, job);
  auto [built, remarks] = fit_replay(job, platform);
  if (!is_on_its_gpus) remarks.emplace_back("These are not the job's own GPUs.");
  if (!judgement.gaps.empty()) remarks.emplace_back("The trace is incomplete; `ipc-cts judge` on it says why.");
  const bool shares = built.transfers_played > 0 || std::ranges::any_of(job.calls, [](const JobCall& call) {
                        return call.is_import() || call.result != 0;
                      });
  if (!shares || built.script.steps.empty())
    fail("{}", trimmed("it shows no sharing between processes, and no copy between GPUs, that can be played. " +
                       joined(remarks, " ")));
  info.summary = trimmed(
      fmt::format("A traced job's sharing in {} process{}: {}, {} of which move data, with {:.1f} MiB compared. {}",
                  built.script.processes.size(), built.script.processes.size() == 1 ? "" : "es",
                  counted(built.calls_played, "call"), built.transfers_played,
                  static_cast<double>(built.bytes_compared) / mebibyte, joined(remarks, " ")));
  add_declarations(built.script, info);
  info.conditional_claims = info.claims;  // Of the checks of one name that pass, only the first is kept.
  return {std::move(info), std::move(built.script)};
}

}  // namespace
}  // namespace cts::trace

namespace cts {

std::vector<CaseInfo> find_replays(const std::vector<std::string>& folders) {
  const auto is_trace = [](const fs::path& folder) { return trace::TraceFolder{folder}.is_trace(); };
  std::vector<CaseInfo> found;
  for (const fs::path folder : folders) {
    std::vector<fs::path> traces =
        is_trace(folder) || !fs::is_directory(folder) ? std::vector{folder} : entries_of(folder);
    std::erase_if(traces, std::not_fn(is_trace));
    if (traces.empty()) fail("{} is not a trace, and holds none. `ipc-cts trace` makes one", folder.string());
    for (const fs::path& trace : traces) {
      const CaseInfo info{
          .id = trace::replay_id_for(trace), .source = trace, .shape = Shape::machine, .profile = Profile::quick};
      if (const CaseInfo* other = find_case(found, info.id))
        fail("{} and {} would both be the case {}; rename one", other->source, info.source, info.id);
      found.push_back(info);
    }
  }
  return found;
}

ReplayCase make_replay(const CaseInfo& found, const Platform& platform) try {
  return trace::replay_of(found, platform);
} catch (const Error& error) {
  fail("cannot replay {}: {}", found.source, error.what());
}

}  // namespace cts
