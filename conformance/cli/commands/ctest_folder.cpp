#include "cli/commands/ctest_folder.hpp"

#include "base/text.hpp"
#include "report/terminal.hpp"

namespace cts {
namespace {

constexpr std::string_view ctest_mark = ".ipc-cts-ctest";

bool is_marked(const fs::path& folder) { return fs::is_regular_file(folder / ctest_mark); }

std::vector<fs::path> files_of_a_run(const fs::path& folder) {
  auto files = entries_of(folder);
  std::erase_if(files, [](const fs::path& file) {
    return !contains(std::array{"plan.json", "journals", "logs", "expected.toml", "results.json", "junit.xml",
                                "report.html", "halted", "stuck-calls"},
                     file.filename().string());
  });
  return files;
}

// Release 0.2.0 left no mark, so its ctest's results cannot be told from those of `ipc-cts run`.
bool may_be_from_an_earlier_ctest(const ResultsFolder& folder) try {
  return files_of_a_run(folder.path()) == entries_of(folder.path()) && folder.read_plan().version == "0.2.0";
} catch (const Error&) {
  return false;
}

// What has no mark is kept for good, and takes the place of nothing.
void set_aside(const fs::path& folder) {
  const bool is_ours = is_marked(folder);
  const std::string first = (folder / "").parent_path().string() + ".previous";
  fs::path previous = first;
  for (int number = 2; fs::exists(fs::symlink_status(previous)) && !(is_ours && is_marked(previous)); ++number)
    previous = fmt::format("{}-{}", first, number);
  make_folder(previous);
  if (is_ours) write_file(previous / ctest_mark, "");
  for (const auto& file : files_of_a_run(previous)) fs::remove_all(file);
  for (const auto& file : files_of_a_run(folder)) fs::rename(file, previous / file.filename());
  say("The previous results are now in " + previous.string() + "\n");
}

}  // namespace

bool is_marked_by(const ResultsFolder& folder, const std::string& run) {
  return try_read(folder.path() / ctest_mark) == run;
}

void claim_for_ctest(const ResultsFolder& folder, const std::string& run) {
  const Descriptor lock = folder.lock();
  if (!entries_of(folder.path()).empty() && !is_marked(folder.path()) && !may_be_from_an_earlier_ctest(folder)) {
    fail("{} holds files that ctest did not write. Set IPC_CTS_OUT to a new or empty folder", folder.path().string());
  }
  if (!files_of_a_run(folder.path()).empty()) set_aside(folder.path());
  write_file(folder.path() / ctest_mark, run);
}

}  // namespace cts
