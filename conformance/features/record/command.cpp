#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/toml_edit.hpp"
#include "features/commands.hpp"
#include "features/record/recording.hpp"
#include "results/report/terminal.hpp"
#include "results/storage/installation.hpp"
#include "results/storage/results_folder.hpp"
#include "runner/clean_up.hpp"

namespace cts {
namespace {

// A user's text file that is read and then rewritten. Others who would do the same wait until this is destroyed.
fs::path writable_file(const fs::path& path) {
  checked(access(path.c_str(), R_OK | W_OK), "update " + path.string());
  if (!can_be_read_again(path)) fail("cannot update {}: it is not a plain file", path.string());
  return fs::canonical(path);
}

class FileInPlace {
 public:
  // Throws unless it is a plain file, or a link to one, that may be written.
  // The lock is the folder's, because the file is replaced.
  explicit FileInPlace(const fs::path& path)
      : path_(writable_file(path)),
        locked_folder_(checked(open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                               "open " + path_.parent_path().string())) {
    flock(locked_folder_.get(), LOCK_EX);  // Some network file systems have no locks.
  }

  // Leaves the old file or the whole new one, with the old one's permissions and kind of line end.
  void replace(const std::string& text) const {
    struct stat old {};
    checked(stat(path_.c_str(), &old), "update " + path_.string());
    const bool has_crlf = try_read(path_).value_or("").find("\r\n") != std::string::npos;
    const GuardedFolder beside{path_.parent_path() / (".ipc-cts-" + random_name())};
    const fs::path fresh = beside.path() / path_.filename();
    write_file(fresh, has_crlf ? replaced(text, "\n", "\r\n") : text);
    [[maybe_unused]] const int only_root_may = chown(fresh.c_str(), old.st_uid, old.st_gid);
    checked(chmod(fresh.c_str(), old.st_mode & 0777U), "update " + path_.string());
    sync_to_disk(fresh);
    checked(rename(fresh.c_str(), path_.c_str()), "update " + path_.string());
  }

 private:
  fs::path path_;
  Descriptor locked_folder_;
};

struct RecordOptions {
  std::string folder;
  std::string destination;
  std::string reason;
};

void print_change(const FileChange& change) {
  const auto print = [&](char sign, const std::string& value, Colour colour) {
    if (!value.empty())
      say(fmt::format("{} {} = {}\n", sign, toml_key(change.key), replaced(value, "\n", "\n  ")), colour);
  };
  print('-', change.before, Colour::red);
  print('+', change.after, Colour::green);
}

void print_changes(const std::string& file, const std::vector<FileChange>& changes) {
  if (changes.empty()) return say(file + " already agrees with this run, and is unchanged.\n");
  std::size_t added = 0;
  std::size_t changed = 0;
  std::size_t dropped = 0;
  std::size_t cases_learnt = 0;
  std::optional<FileTable> table;
  for (const FileChange& change : changes) {
    if (change.table == FileTable::existed) {
      cases_learnt += is_case_id(change.key) ? 1 : 0;
      continue;
    }
    if (std::exchange(table, change.table) != change.table) say("[" + name_of(change.table) + "]\n", Colour::bold);
    print_change(change);
    ++(change.before.empty() ? added : change.after.empty() ? dropped : changed);
  }
  if (cases_learnt > 0) say(fmt::format("[existed] now lists the checks of {} more.\n", counted(cases_learnt, "case")));
  say(fmt::format("Updated {}: {} added, {} changed, {} dropped.\n", file, added, changed, dropped), Colour::bold);
  if (changed > 0) say("Your reasons and comments are all kept, so check that they still hold.\n");
}

void warn_of_older_lines(const ExpectedFile& file, const std::vector<FileChange>& changes, const Plan& plan) {
  constexpr std::size_t most_named = 5;
  if (changes.empty() || changes.front().table != FileTable::match) return;
  std::vector<std::string> ids;
  for (const auto& [key, line] : file.lines) {
    const std::string id = key.substr(0, key.find('/'));
    if (!contains(plan.cases, id)) add_once(ids, id);
  }
  if (!ids.empty())
    say("Not in this run, so still as the earlier platform had them: " + joined_briefly(ids, most_named) + "\n",
        Colour::yellow);
}

void update_file(const RecordOptions& options, const Installation& installation, const Plan& plan,
                 const std::vector<CaseRun>& runs) {
  if (plan.shares_processes) fail("cannot update a file from `doctor`, which makes fewer checks; use `ipc-cts run`");
  require_outside(options.destination, {options.folder});
  const FileInPlace in_place{options.destination};
  Expectations expectations = installation.expectations(options.destination);
  const ExpectedFile file = expectations.file.value();
  installation.match_file(expectations, plan);
  const ExpectedFile wanted = updated_file(file, expectations, plan, runs, trimmed(options.reason));
  const FileUpdate update = edit_to_match(file, wanted, installation.cases(), expectations.deviations);
  if (!update.changes.empty()) in_place.replace(with_heading(update.text, recorded_heading(plan.platform, runs)));
  print_banner(plan.platform.simulated, plan.fault);
  print_changes(file.name, update.changes);
  warn_of_older_lines(wanted, update.changes, plan);
}

ExitCode execute(const RecordOptions& options) {
  const ResultsFolder folder{options.folder};
  const Plan plan = folder.read_plan();
  if (plan.exploring) fail("cannot record: another seed makes other checks, so no expected file describes `explore`");
  const Installation installation{plan.libraries};
  const auto runs = folder.read_cases(plan);
  if (!options.destination.empty()) {
    update_file(options, installation, plan, runs);
    return ExitCode::green;
  }
  const Inventory existed{plan.version, installation.first_release().checks};
  const RecordedFile file =
      record_expected(plan, runs, existed, installation.expectations().deviations, trimmed(options.reason));
  emit(file.text);
  if (file.lacks_reasons) {
    complain(
        "some failures are no known deviation; the file will not load until each has a written reason. --reason TEXT "
        "gives them all the same one");
  }
  return ExitCode::green;
}

}  // namespace

Subcommand add_record_command(CLI::App& app) {
  CLI::App& parser = *app.add_subcommand("record", "Print the expected file that a run implies, or update one");
  const auto options = std::make_shared<RecordOptions>();
  add_results(parser, options->folder);
  add_text(parser, "--update", options->destination, "FILE", "Change this file so that the run is green");
  add_text(parser, "--reason", options->reason, "TEXT", "Why the new failures are expected");
  return {parser, [options] { return execute(*options); }, AnswerIs::in_files};
}

}  // namespace cts
