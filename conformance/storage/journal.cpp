#include "storage/journal.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "judge/results.hpp"

namespace cts {
namespace {

// Release 0.2.0, and a case written for its kit, say by their wording alone that a neighbour spoiled a reading. That
// release also took a shortage of memory for an observed value.
Record upgraded(Record record) {
  if (record.kind == RecordKind::inconclusive || record.kind == RecordKind::gave_up) {
    record.by_neighbour |= record.value == "another process may be using the GPU" ||
                           record.value == "this process's NVML entry cannot be told from others";
  }
  if (record.kind == RecordKind::observation &&
      (record.value == "cudaErrorMemoryAllocation" || record.value == "CUDA_ERROR_OUT_OF_MEMORY")) {
    record.kind = RecordKind::inconclusive;
    record.value = "the call ran out of memory";
  }
  return record;
}

}  // namespace

Journal::Journal(fs::path path)
    : path_(std::move(path)),
      file_(checked(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666),
                    "create " + path_.string())) {
  write_all(file_.get(), to_line({{"format", results_format}}), path_.string());
}

void Journal::append(const Record& record) {
  write_all(file_.get(), to_line(record), path_.string());
  if (record.kind != RecordKind::round && !(record.kind == RecordKind::end && has_rounds_)) return;
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail("cannot write {}: {}", path_.string(), system_message());
  if (!std::exchange(has_rounds_, true)) sync_to_disk(path_.parent_path());
}

std::vector<Record> read_journal(const fs::path& path, Steps steps) {
  std::vector<Record> records;
  if (!fs::exists(path)) return records;
  std::string text = read_text(path, 256 * mebibyte);
  text.resize(text.rfind('\n') + 1);
  std::size_t number = 0;
  for (const auto& line : split(text, '\n')) {
    try {
      if (++number == 1) {
        require_known_format(parse_json(line).at("format").get<std::int64_t>(), results_format, "the journal");
      } else if (steps == Steps::read || !line.starts_with(R"({"kind":"step",)")) {
        records.push_back(upgraded(parse_json(line).get<Record>()));
      }
    } catch (const std::exception& error) {
      fail("{}:{}: {}", path.string(), number, error.what());
    }
  }
  return records;
}

}  // namespace cts
