#include "results/storage/results_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <ctime>

#include "base/text.hpp"

namespace cts {
namespace {

constexpr int most_repeats = 100000;

std::string stem(const std::string& id, int repeat) { return repeat == 1 ? id : fmt::format("{}-{}", id, repeat); }

// A kind of file of which each case and repeat may have one.
struct CaseFiles {
  const char* folder;
  const char* extension;

  [[nodiscard]] fs::path of(const std::string& id, int repeat) const {
    return fs::path{folder} / (stem(id, repeat) + extension);
  }
};

constexpr CaseFiles journal_files{"journals", ".jsonl"};
constexpr CaseFiles trace_files{"traces", ".jsonl"};
constexpr CaseFiles script_files{"scripts", ".json"};
constexpr CaseFiles log_files{"logs", ".log"};
constexpr std::array all_case_files{journal_files, trace_files, script_files, log_files};

}  // namespace

void require_outside(const fs::path& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  for (fs::path place = fs::weakly_canonical(fs::absolute(output), absent); place.has_relative_path();
       place = place.parent_path()) {
    const auto is_here = [&](const std::string& input) { return fs::equivalent(place, input, absent); };
    if (std::ranges::any_of(inputs, is_here) || ResultsFolder{place}.is_bundle())
      fail("cannot write {}: it would change the results in {}. Name a place outside them", output.string(),
           place.string());
  }
}

ResultsFolder ResultsFolder::named_by_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
  const fs::path parent = "ipc-cts-results";
  require_outside(parent);
  std::error_code error;
  fs::create_directories(parent, error);
  for (int attempt = 1; !error; ++attempt) {
    const fs::path path = parent / stem(stamp.data(), attempt);
    if (fs::create_directory(path, error)) return ResultsFolder{path};
  }
  fail("cannot create a results folder in {}: {}; name another with --out", parent.string(), error.message());
}

bool ResultsFolder::has_plan() const { return fs::exists(file(RunFile::plan)); }

bool ResultsFolder::is_bundle() const {
  std::error_code unreadable;
  return fs::exists(path_ / manifest_file_name, unreadable) && has_plan() && fs::exists(path_ / journal_files.folder);
}

std::vector<fs::path> ResultsFolder::run_files() const {
  std::vector<fs::path> files;
  for (const CaseFiles& kind : all_case_files) {
    for (const auto& entry : entries_of(path_ / kind.folder)) {
      const std::string name = entry.stem();
      if (entry.extension() == kind.extension && is_case_id(name.substr(0, name.find('-'))))
        files.push_back(kind.folder / entry.filename());
    }
  }
  for (const RunFile which : all_of<RunFile>()) {
    if (fs::exists(fs::symlink_status(file(which)))) files.emplace_back(name_of(which));
  }
  return files;
}

void ResultsFolder::prune() const {
  std::error_code not_empty;
  for (const CaseFiles& kind : all_case_files) fs::remove(path_ / kind.folder, not_empty);
}

void ResultsFolder::require_unused(std::string_view other_remedy) const {
  if (has_plan()) fail("{} already holds results; name another folder{}", path_.string(), other_remedy);
  require_outside(path_);
  auto entries = entries_of(path_);
  std::erase(entries, path_ / "plan.json.partial");  // all that a run leaves if it is killed before it has a plan
  if (!entries.empty()) fail("{} is not empty; name a new folder for the results", path_.string());
}

void ResultsFolder::begin(const Plan& plan, const std::string& expected_source) const {
  make_folder(path_);
  Json json = plan;
  json["format"] = results_format;
  write_file(file(RunFile::plan), to_document(json));
  sync_to_disk(file(RunFile::plan));
  if (!plan.expected.empty()) {
    write_file(stored_expected_file(), expected_source);
    sync_to_disk(stored_expected_file());
  }
  furnish(plan);
}

void ResultsFolder::furnish(const Plan& plan) const {
  make_folder(path_ / journal_files.folder);
  make_folder(path_ / log_files.folder);
  if (!plan.expected.empty() && !fs::exists(stored_expected_file())) {
    write_file(stored_expected_file(), read_bytes(plan.expected, 4 * mebibyte));
    sync_to_disk(stored_expected_file());
  }
  sync_to_disk(path_);
}

Plan ResultsFolder::read_plan() const {
  if (!has_plan()) fail("{} is not a results folder: it has no plan.json", path_.string());
  const fs::path stored = file(RunFile::plan);
  auto plan = json_as<Plan>(read_stored_json(stored, results_format), stored.string());
  require_consistent(plan.platform, stored.string());
  if (plan.repeat < 1 || plan.repeat > most_repeats)
    fail("{}: repeat must be from 1 to {}", stored.string(), most_repeats);
  for (const auto& id : plan.cases) {
    if (!is_case_id(id)) fail("{}: \"{}\" is not a case id", stored.string(), id);
  }
  return plan;
}

Descriptor ResultsFolder::lock() const {
  make_folder(path_);
  Descriptor folder{checked(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "open " + path_.string())};
  if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail("another run is writing to {}", path_.string());
  return folder;
}

fs::path ResultsFolder::journal(const std::string& id, int repeat) const {
  return path_ / journal_files.of(id, repeat);
}

fs::path ResultsFolder::trace(const std::string& id, int repeat) const { return path_ / trace_files.of(id, repeat); }

fs::path ResultsFolder::walk_finding(const std::string& id, int repeat) const {
  return path_ / script_files.of(id, repeat);
}

fs::path ResultsFolder::log(const std::string& id, int repeat) const { return path_ / log_files.of(id, repeat); }

bool ResultsFolder::has_started(const std::string& id, int repeat) const { return fs::exists(journal(id, repeat)); }

CaseRun ResultsFolder::read_case(const std::string& id, int repeat) const {
  const auto records = read_journal(journal(id, repeat));
  const auto* begin = records.empty() ? nullptr : records[0].as<record::Begin>();
  if (!records.empty() && (begin == nullptr || begin->id != id)) {
    fail("{}: is not the journal of {}", journal(id, repeat).string(), id);
  }
  CaseRun run = interpret(id, repeat, records);
  constexpr std::size_t longest_log = 8192;
  run.log = read_tail(log(id, repeat), longest_log);
  return run;
}

void ResultsFolder::write_script(const std::string& id, const script::Script& script) const {
  make_folder(path_ / script_files.folder);
  write_file(path_ / script_files.of(id, 1), to_line({{"format", results_format}, {"script", script}}));
}

script::Script ResultsFolder::read_script(const std::string& id) const {
  const fs::path stored = path_ / script_files.of(id, 1);
  return json_as<script::Script>(read_stored_json(stored, results_format).value("script", Json{}), stored.string());
}

std::vector<std::string> ResultsFolder::stuck_calls() const {
  return split(try_read(file(RunFile::stuck_calls)).value_or(""), '\n');
}

void ResultsFolder::add_stuck_call(const std::string& function) const {
  auto calls = stuck_calls();
  add_once(calls, function);
  write_file(file(RunFile::stuck_calls), joined(calls, "\n") + "\n");
}

std::set<Pair> ResultsFolder::hung_pairs() const {
  const fs::path stored = file(RunFile::hung_pairs);
  if (!fs::exists(stored)) return {};
  return json_as<std::set<Pair>>(read_stored_json(stored, results_format).value("pairs", Json{}), stored.string());
}

void ResultsFolder::set_hung_pairs(const std::set<Pair>& pairs) const {
  if (!pairs.empty())
    return write_file(file(RunFile::hung_pairs), to_line({{"format", results_format}, {"pairs", pairs}}));
  fs::remove(file(RunFile::hung_pairs));
}

void ResultsFolder::write_final_readings(const FinalReadings& readings) const {
  Json json = readings;
  json["format"] = results_format;
  write_file(file(RunFile::readings), to_document(json));
}

FinalReadings ResultsFolder::final_readings() const {
  const fs::path stored = file(RunFile::readings);
  if (!fs::exists(stored)) return {};
  return json_as<FinalReadings>(read_stored_json(stored, results_format), stored.string());
}

void ResultsFolder::for_each_case(const Plan& plan, const std::function<void(CaseRun)>& visit) const {
  std::vector<std::string> ids = plan.cases;
  for (const auto& entry : entries_of(path_ / journal_files.folder)) {
    if (entry.extension() == journal_files.extension && is_case_id(entry.stem().string()))
      add_once(ids, entry.stem().string());
  }
  for (int repeat = 1, found = 1; found > 0; ++repeat) {
    found = 0;
    for (const auto& id : ids) {
      if (repeat > plan.repeat && !has_started(id, repeat)) continue;
      visit(read_case(id, repeat));
      ++found;
    }
  }
}

std::vector<CaseRun> ResultsFolder::read_cases(const Plan& plan) const {
  std::vector<CaseRun> runs;
  for_each_case(plan, [&](CaseRun run) { runs.push_back(std::move(run)); });
  return runs;
}

}  // namespace cts
