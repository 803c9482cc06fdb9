// A trace as a case.
#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/trace/blame.hpp"
#include "features/trace/folder.hpp"
#include "features/trace/replay/fitting.hpp"

namespace cts::trace {
namespace {

std::string replay_id_for(const fs::path& folder) {
  constexpr std::size_t longest_name = 60;
  const std::string name =
      (fs::absolute(folder) / "").lexically_normal().parent_path().filename().string().substr(0, longest_name);
  std::string id;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 128) id += std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
    if (byte >= 128) id += fmt::format("{:x}", byte);
  }
  return fmt::format("{}.{}", replay_area, id.empty() ? "job" : id);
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

// What is lost might be just what the replay is kept for.
void require_whole(const TraceFolder& folder, const std::vector<Log>& logs) {
  for (const CommandRecord& command : folder.commands()) {
    for (const std::string& name : command.logs) {
      if (!fs::exists(folder.logs() / name)) fail("its log {} is missing", name);
    }
  }
  for (const Log& log : logs) {
    if (!log.damage.empty()) fail("its log {} is damaged", log.path.filename().string());
  }
}

// The calls that failed with no rule broken.
std::set<Moment> refusals_in(const TraceFolder& folder, const Judgement& judgement) {
  const std::vector<Retrial> retrials = stored_retrials(folder).retrials;
  std::set<Moment> refusals;
  for (const Breach& breach : judgement.breaches) {
    const auto is_between_peers = [&](const Retrial& one) {
      return one.are_peers == true && one.time == breach.call.time;
    };
    if (breach.rule == id_of(CallRule::call_refused) || std::ranges::any_of(retrials, is_between_peers))
      refusals.emplace(breach.call.log, breach.call.time);
  }
  return refusals;
}

ReplayCase replay_of(CaseInfo info, const Platform& platform) {
  const TraceFolder folder{info.source};
  Judgement judgement = judge_logs(folder.log_files());
  require_whole(folder, judgement.logs);
  TracedJob job = read_job(judgement.logs, refusals_in(folder, judgement));
  job.omissions[Omission::importer] = judgement.unopened_exports;
  const bool is_on_its_gpus = move_to(platform, job);
  auto [built, remarks] = fit_replay(job, platform);
  std::vector<std::string> gaps = judgement.gaps;
  add_gaps_of_commands(folder, gaps);
  if (!gaps.empty()) remarks.emplace_back("The trace is incomplete; `ipc-cts judge` on it says why.");
  const auto is_check = [](const script::Step& step) { return step.as<script::Check>() != nullptr; };
  if (!built.shares || std::ranges::none_of(built.script.steps, is_check))
    fail("{}",
         trimmed(
             "it shows no sharing of data or events between processes, and no copy between GPUs, that can be played. " +
             joined(remarks, " ")));
  if (!is_on_its_gpus) remarks.emplace_back("These are not the job's own GPUs.");
  const Bytes unit = built.bytes_compared < Bytes{mebibyte} ? 1 : mebibyte;
  info.summary = trimmed(fmt::format("A traced job's sharing in {} process{}: {}, with {} and {} compared. {}",
                                     built.script.processes.size(), built.script.processes.size() == 1 ? "" : "es",
                                     counted(built.calls_played, "call"), counted(built.transfers_played, "transfer"),
                                     size_in_words(built.bytes_compared / unit * unit), joined(remarks, " ")));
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
    for (const fs::path& one : traces) {
      if (!is_trace(one) && fs::exists(one / "commands")) fail("{} has lost its trace.json", one.string());
    }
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
