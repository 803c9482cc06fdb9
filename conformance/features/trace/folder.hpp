// A trace on disk. Several `trace` commands of one job may share it, as under srun or mpirun.
//
//   trace.json        makes it a trace
//   logs/             one for each CUDA process
//   commands/         one file for each `trace` command, and a second while it runs
//   places.json       the files and lines that have been looked up
//   retrials.json     the calls that failed and were replayed, and the platform on which they were
#pragma once

#include "base/json.hpp"

namespace cts::trace {

inline constexpr int trace_format = 1;

struct CommandRecord {
  // What Slurm, PMIx or torchrun call its job and its place in it, if anything.
  std::string job{};
  std::string rank{};
  std::optional<int> exit_code{};
  std::vector<std::string> logs{};
  std::vector<int> untraced_pids{};  // that used CUDA without the capture
  bool lacks_pidfd_getfd = false;
  std::string damage{};  // if its file could not be read

  static CommandRecord of_this_process();
};
CTS_DECLARE_JSON(CommandRecord);

class TraceFolder {
 public:
  explicit TraceFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path logs() const { return path_ / "logs"; }
  [[nodiscard]] fs::path places() const { return path_ / "places.json"; }
  [[nodiscard]] fs::path suppressions() const { return path_ / "suppressions.toml"; }
  [[nodiscard]] fs::path retrials() const { return path_ / "retrials.json"; }
  [[nodiscard]] bool is_trace() const;

  // Whether its commands are all other ranks of this process's job.
  [[nodiscard]] bool awaits_this_rank() const;
  // Throws if it holds anything else, or the trace of a job that has ended.
  void create_or_join() const;
  // Waits for it. It keeps the commands of one host from judging at once.
  [[nodiscard]] Descriptor lock() const;

  // The command counts as running while the descriptor is open, and until it is stored with an exit code.
  [[nodiscard]] Descriptor begin_command(const std::string& name) const;
  void store_command(const std::string& name, const CommandRecord& command) const;
  [[nodiscard]] std::size_t running_commands() const;

  [[nodiscard]] std::vector<CommandRecord> commands() const;
  // Throws if it is no trace, or one of a later release.
  [[nodiscard]] std::vector<fs::path> log_files() const;

 private:
  fs::path path_;
};

}  // namespace cts::trace
