#include "base/text.hpp"
#include "features/commands.hpp"
#include "results/judge/expected_text.hpp"
#include "results/report/anonymiser.hpp"
#include "results/report/terminal.hpp"
#include "results/storage/installation.hpp"
#include "results/storage/results_folder.hpp"
#include "runner/clean_up.hpp"
#include "runner/process.hpp"

namespace cts {
namespace {

struct ShareOptions {
  std::string folder;
  std::string destination;
};

constexpr const char* shared_folder_name = "ipc-cts-shared";

// Only what `judge`, `record` and `compare` read. `file` is the expected file that the run named, if any.
void write_anonymous_copy(const ResultsFolder& from, const Plan& plan, const std::optional<ExpectedFile>& file,
                          const ResultsFolder& to) {
  Anonymiser anonymiser{names_around(from.path(), plan)};
  const Plan shared_plan = anonymiser.anonymous(plan);
  to.begin(shared_plan, file ? expected_text(anonymiser.anonymous(*file)) : "");
  from.for_each_case(plan, [&](const CaseRun& run) {
    if (!from.has_started(run.id, run.repeat)) return;
    auto records = read_journal(from.journal(run.id, run.repeat));
    for (Record& record : records) record = anonymiser.anonymous(std::move(record));
    write_journal(to.journal(run.id, run.repeat), records);
  });
  to.write_final_readings(Anonymiser::anonymous(from.final_readings()));
}

void pack(const fs::path& parent, const fs::path& archive) {
  constexpr double seconds_to_pack = 600;
  const Output output = output_of({{"tar", "--create", "--gzip", "--force-local", "--owner=0", "--group=0",
                                    "--numeric-owner", "--file", archive, "--directory", parent, shared_folder_name},
                                   {{"TAR_OPTIONS", ""}}},
                                  seconds_to_pack);
  if (output.ending != clean_exit) fail("cannot make the archive with GNU tar and gzip: {}", trimmed(output.text));
}

ExitCode execute(const ShareOptions& options) {
  const fs::path archive = options.destination;
  if (fs::exists(fs::symlink_status(archive))) fail("{} already exists; name a new file", archive.string());
  const Installation installation;
  const ResultsFolder folder{options.folder};
  const Plan plan = folder.read_plan();
  if (!plan.replays.empty()) fail("a run with a replay bears your trace's name; `ipc-cts report` leaves that out");
  if (!plan.libraries.empty()) fail("a run with --cases holds the source of your cases; share a run without them");
  require_outside(archive, {options.folder});
  const Expectations expectations =
      installation.expectations(plan.expected.empty() ? fs::path{} : folder.stored_expected_file());

  const GuardedFolder scratch;
  const ResultsFolder copy{scratch.path() / shared_folder_name};
  write_anonymous_copy(folder, plan, expectations.file, copy);
  pack(scratch.path(), scratch.path() / "archive");
  if (archive.has_parent_path()) make_folder(archive.parent_path());
  write_file(archive, read_bytes(scratch.path() / "archive", 1024 * mebibyte));

  print_banner(plan.platform.simulated, plan.fault);
  say(fmt::format("Wrote {}, which unpacks to {}: {} on {}\n", archive.string(), shared_folder_name,
                  counted(plan.cases.size(), "case"), platform_line(plan.platform)));
  say("Left out: host and user names, paths, UUIDs, logs, traces, and the lines of the kernel's log.\n"
      "Kept: the date, models, versions, PCI addresses and topology, and every check and measurement.\n");
  return ExitCode::green;
}

}  // namespace

Subcommand add_share_command(CLI::App& app) {
  CLI::App& parser = *app.add_subcommand("share", "Pack a run for others, without names, paths or UUIDs");
  const auto options = std::make_shared<ShareOptions>();
  add_results(parser, options->folder);
  add_text(parser, "--out", options->destination, "FILE.tar.gz", "A new file for the archive")->required();
  return {parser, [options] { return execute(*options); }, AnswerIs::in_files};
}

}  // namespace cts
