#include "features/trace/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "base/text.hpp"
#include "features/trace/judge/log.hpp"

namespace cts::trace {
namespace {

constexpr const char* marker_name = "trace.json";

std::string boot_id() { return try_read("/proc/sys/kernel/random/boot_id").value_or(""); }

std::vector<fs::path> files_in(const fs::path& folder, const char* extension) {
  auto files = entries_of(folder);
  std::erase_if(files, [&](const fs::path& file) { return file.extension() != extension; });
  return files;
}

}  // namespace

CTS_DEFINE_JSON(CommandRecord, job, rank, exit_code, logs, untraced_pids, lacks_pidfd_getfd)

CommandRecord CommandRecord::of_this_process() {
  const std::string step = environment("SLURM_STEP_ID");
  const std::string run = environment("TORCHELASTIC_RUN_ID");
  std::string job = step.empty() ? "" : environment("SLURM_JOB_ID") + "." + step;
  job += environment("PMIX_NAMESPACE") + (run == "none" ? "" : run);
  if (job.empty()) return {};
  return {sha256(job).substr(0, 12),
          joined({environment("SLURM_PROCID"), environment("PMIX_RANK"), environment("RANK")}, "/")};
}

bool TraceFolder::awaits_this_rank() const {
  const auto own = CommandRecord::of_this_process();
  return std::ranges::all_of(commands(), [&](const CommandRecord& other) {
    return !own.job.empty() && other.job == own.job && other.rank != own.rank;
  });
}

bool TraceFolder::is_trace() const {
  std::error_code unreadable;
  return fs::exists(path_ / marker_name, unreadable);
}

Descriptor TraceFolder::lock() const {
  Descriptor folder{checked(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "open " + path_.string())};
  flock(folder.get(), LOCK_EX);
  return folder;
}

void TraceFolder::create_or_join() const {
  if (!entries_of(path_).empty() && !is_trace())
    fail("{} is not empty; name a new folder for the trace", path_.string());
  // The commands on other hosts may be doing the same at this moment, so no name is written twice.
  const Descriptor marker{open((path_ / marker_name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (marker.is_open()) write_all(marker.get(), to_document({{"format", trace_format}}), path_.string());
  if (!is_trace()) fail("cannot write in {}: {}", path_.string(), system_message());
  make_folder(logs());
  make_folder(path_ / "commands");
  if (entries_of(logs()).empty() || running_commands() > 0) return;
  if (commands().empty() || !awaits_this_rank())
    fail("{} already holds a trace; name another folder, or use `ipc-cts judge` on it", path_.string());
}

Descriptor TraceFolder::begin_command(const std::string& name) const {
  const fs::path path = path_ / "commands" / (name + ".running");
  Descriptor file{checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), "write " + path.string())};
  flock(file.get(), LOCK_EX);
  write_all(file.get(), boot_id(), path.string());
  store_command(name, CommandRecord::of_this_process());
  return file;
}

void TraceFolder::store_command(const std::string& name, const CommandRecord& command) const {
  Json json = command;
  json["format"] = trace_format;
  write_file(path_ / "commands" / (name + ".json"), to_document(json));
  if (command.exit_code) fs::remove(path_ / "commands" / (name + ".running"));
}

// Not every shared file system shows one host the locks of another.
std::size_t TraceFolder::running_commands() const {
  return static_cast<std::size_t>(std::ranges::count_if(entries_of(path_ / "commands"), [](const fs::path& file) {
    return file.extension() == ".running" && (is_locked(file) || try_read(file).value_or(boot_id()) != boot_id());
  }));
}

std::vector<CommandRecord> TraceFolder::commands() const {
  std::vector<CommandRecord> records;
  for (const fs::path& file : files_in(path_ / "commands", ".json")) {
    try {
      records.push_back(json_as<CommandRecord>(read_stored_json(file, trace_format), file.string()));
    } catch (const Error&) {
      records.push_back({.damage = file.string() + " is damaged."});
    }
  }
  return records;
}

std::vector<fs::path> TraceFolder::log_files() const {
  if (!is_trace()) fail("{} is not a trace: it has no {}", path_.string(), marker_name);
  read_stored_json(path_ / marker_name, trace_format);
  return files_in(logs(), capture::log_extension);
}

}  // namespace cts::trace
