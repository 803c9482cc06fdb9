#include "runner/results_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <ctime>

#include "base/text.hpp"

namespace cts {
namespace {

constexpr int most_repeats = 100000;

std::string stem(const std::string& id, int repeat) { return repeat == 1 ? id : fmt::format("{}-{}", id, repeat); }

}  // namespace

Journal::Journal(fs::path path)
    : path_(std::move(path)),
      file_(checked(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666),
                    "create " + path_.string())) {
  write_all(file_.get(), to_line({{"format", results_format}}), path_.string());
}

void Journal::append(const Record& record) const {
  write_all(file_.get(), to_line(record), path_.string());
  if (record.kind == RecordKind::round && fdatasync(file_.get()) != 0 && errno != EINVAL) {
    fail("cannot write {}: {}", path_.string(), system_message());
  }
}

std::vector<Record> read_journal(const fs::path& path) {
  std::vector<Record> records;
  if (!fs::exists(path)) return records;
  std::string text = read_text(path, 256 * mebibyte);
  text.resize(text.rfind('\n') + 1);
  std::size_t number = 0;
  for (const auto& line : split(text, '\n')) {
    try {
      const Json json = parse_json(line);
      if (++number == 1) {
        require_known_format(json.at("format").get<std::int64_t>(), results_format, "the journal");
      } else {
        records.push_back(json.get<Record>());
      }
    } catch (const std::exception& error) {
      fail("{}:{}: {}", path.string(), records.size() + (number == 0 ? 1 : 2), error.what());
    }
  }
  return records;
}

ResultsFolder ResultsFolder::named_by_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
  const fs::path parent = "ipc-cts-results";
  std::error_code error;
  fs::create_directories(parent, error);
  for (int attempt = 1; !error; ++attempt) {
    const fs::path path = parent / stem(stamp.data(), attempt);
    if (fs::create_directory(path, error)) return ResultsFolder{path};
  }
  fail("cannot create a results folder in {}: {}; name another with --out", parent.string(), error.message());
}

bool ResultsFolder::has_plan() const { return fs::exists(path_ / "plan.json"); }

void ResultsFolder::require_unused() const {
  if (has_plan())
    fail("{} already holds results; name another folder, or finish that run with --resume", path_.string());
  if (!entries_of(path_).empty()) fail("{} is not empty; name a new folder for the results", path_.string());
}

void ResultsFolder::begin(const Plan& plan) const {
  make_folder(path_ / "journals");
  make_folder(path_ / "logs");
  if (!plan.expected.empty()) write_file(stored_expected_file(), read_bytes(plan.expected, 4 * mebibyte));
  Json json = plan;
  json["format"] = results_format;
  write_file(path_ / "plan.json", to_document(json));
  const Descriptor file{open((path_ / "plan.json").c_str(), O_RDONLY | O_CLOEXEC)};
  fsync(file.get());
}

Plan ResultsFolder::read_plan() const {
  if (!has_plan()) fail("{} is not a results folder: it has no plan.json", path_.string());
  const fs::path file = path_ / "plan.json";
  auto plan = json_as<Plan>(read_stored_json(file, results_format), file.string());
  require_consistent(plan.platform, file.string());
  if (plan.repeat < 1 || plan.repeat > most_repeats)
    fail("{}: repeat must be from 1 to {}", file.string(), most_repeats);
  for (const auto& id : plan.cases) {
    if (!is_case_id(id)) fail("{}: \"{}\" is not a case id", file.string(), id);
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
  return path_ / "journals" / (stem(id, repeat) + ".jsonl");
}

fs::path ResultsFolder::log(const std::string& id, int repeat) const {
  return path_ / "logs" / (stem(id, repeat) + ".log");
}

bool ResultsFolder::has_started(const std::string& id, int repeat) const { return fs::exists(journal(id, repeat)); }

CaseRun ResultsFolder::read_case(const std::string& id, int repeat) const {
  const auto records = read_journal(journal(id, repeat));
  if (!records.empty() && (records[0].kind != RecordKind::begin || records[0].name != id)) {
    fail("{}: is not the journal of {}", journal(id, repeat).string(), id);
  }
  return interpret(id, repeat, records);
}

std::vector<CaseRun> ResultsFolder::read_cases(const Plan& plan) const {
  std::vector<std::string> ids = plan.cases;
  for (const auto& file : entries_of(path_ / "journals")) {
    if (file.extension() == ".jsonl" && is_case_id(file.stem().string())) add_once(ids, file.stem().string());
  }
  std::vector<CaseRun> runs;
  for (int repeat = 1;; ++repeat) {
    const std::size_t before = runs.size();
    for (const auto& id : ids) {
      if (repeat <= plan.repeat || has_started(id, repeat)) runs.push_back(read_case(id, repeat));
    }
    if (runs.size() == before) return runs;
  }
}

}  // namespace cts
