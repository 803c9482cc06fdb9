// Reads a process's log, which may be growing, cut short or damaged.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "capture/log_format.hpp"

namespace cts::trace {

using capture::Kind;
using capture::Time;
using capture::Word;

struct Record {
  capture::RecordHead head{};
  capture::Fields fields{};
  std::span<const Word> list{};  // until the next is read
};

// Keeps no descriptor, since a trace may have thousands of logs.
class RecordReader {
 public:
  RecordReader(fs::path path, Word end) : path_(std::move(path)), end_(end) {}

  // False at the end, or at the first record that is not sound.
  bool next(Record& record);
  [[nodiscard]] Word offset() const { return offset_; }

 private:
  bool has_words(std::size_t count);

  fs::path path_;
  Word end_;
  Word offset_ = sizeof(capture::LogHeader);
  std::vector<Word> buffer_;
  std::size_t at_ = 0;
};

struct Module {
  std::string path;
  Word version = 0;
};

struct StackRecord {
  std::vector<capture::Frame> frames;
  std::string python;
};

struct Surroundings {
  std::pair<Word, Word> shm{};
  Word user = 0;
  Word user_namespace = 0;
  bool has_seccomp_filter = false;
};

// What a first reading of the whole log finds.
struct Log {
  fs::path path{};
  capture::Identity identity{};
  capture::Progress progress{};
  std::optional<Surroundings> surroundings{};
  Word page_bytes = 4096;
  std::vector<std::string> gpus{};  // that it can see, by their UUIDs
  bool is_running = false;
  std::string damage{};
  Word sound_bytes = 0;
  Time last_time = 0;
  std::size_t calls = 0;
  std::vector<std::string> names{};
  std::vector<Module> modules{};
  std::vector<StackRecord> stacks{};
  // For each allocation in turn, whether the process ever tries to export it. Work on the rest needs no judging.
  std::vector<bool> is_exported{};

  [[nodiscard]] const std::string& name(Word number) const;
  [[nodiscard]] bool is_cut() const { return !damage.empty() || progress.loss.is_set(); }
};

// Throws only for a format that is newer than this release.
Log read_log(const fs::path& path);

// Whether a process holds a lock on the file, as each does on its log.
bool is_locked(const fs::path& path);

inline bool is_allocation(const Record& record) {
  const Kind kind = record.head.kind;
  return record.head.is_second != 0 && record.head.result.value() == 0 &&
         (kind == Kind::allocate || kind == Kind::allocate_async || kind == Kind::create_physical);
}

// Of a GPU's record, as nvidia-smi prints it.
std::string uuid_in(const Record& record);

inline Time time_of(capture::Checked microseconds) { return microseconds.value() * 1000; }

}  // namespace cts::trace
