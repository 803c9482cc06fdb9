#include "features/trace/judge/log.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <map>

#include "base/error.hpp"
#include "model/platform.hpp"

namespace cts::trace {
namespace {

using capture::head_words;

constexpr std::size_t most_record_words = head_words + capture::field_count + capture::most_list_words;
constexpr std::size_t buffer_words = 4 * most_record_words;

Descriptor opened(const fs::path& path) { return Descriptor{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)}; }

// Gives the number of whole words that were there.
std::size_t read_words(const fs::path& path, std::span<Word> words, Word offset) {
  const auto bytes = pread(opened(path).get(), words.data(), words.size_bytes(), static_cast<off_t>(offset));
  return static_cast<std::size_t>(std::max<ssize_t>(bytes, 0)) / sizeof(Word);
}

std::string text_of(const Record& record, std::size_t first_word = 0) {
  const auto bytes = std::as_bytes(record.list.subspan(first_word));
  return {reinterpret_cast<const char*>(bytes.data()), std::min<std::size_t>(bytes.size(), record.fields.size)};
}

// Gives what is wrong with it.
std::string read_header(Log& log) {
  std::array<Word, sizeof(capture::LogHeader) / sizeof(Word)> words{};
  if (!opened(log.path).is_open()) return "cannot be read: " + system_message();
  if (read_words(log.path, words, 0) < words.size()) return "is cut short in its header";
  const auto header = std::bit_cast<capture::LogHeader>(words);
  if (header.magic != capture::log_magic) return "is not a log of CUDA calls";
  if (header.format > capture::log_format)
    fail("{} has format {}, and this release reads up to {}; upgrade ipc-cts", log.path.string(), header.format,
         capture::log_format);
  const auto is_sound = [](Word word) { return capture::Checked{word}.is_sound(); };
  if (header.format == 0 || header.checksum != capture::hash_of(capture::words_in(header.identity)) ||
      !std::ranges::all_of(capture::words_in(header.progress), is_sound) ||
      header.progress.used.value() < sizeof header)
    return "has a damaged header";
  log.identity = header.identity;
  log.identity.program.back() = log.identity.fault.back() = '\0';
  log.progress = header.progress;
  std::atomic_thread_fence(std::memory_order_acquire);  // Its process may still run, and publishes `used` last.
  return "";
}

class Survey {
 public:
  explicit Survey(Log& log) : log_(log) {}

  void add(const Record& record) {
    const Kind kind = record.head.kind;
    log_.last_time = record.head.time;
    if (kind == Kind::name) log_.names.push_back(text_of(record));
    if (kind == Kind::module) log_.modules.push_back({text_of(record), record.fields.object});
    if (kind == Kind::stack) add_stack(record);
    const capture::Fields& fields = record.fields;
    if (kind == Kind::surroundings)
      log_.surroundings = {{fields.object, fields.other}, fields.size, fields.offset, fields.flags != 0};
    if (kind == Kind::surroundings && fields.count != 0) log_.page_bytes = fields.count;
    if (kind == Kind::gpu && log_.gpus.size() < most_gpus) log_.gpus.push_back(uuid_in(record));
    if (kind > Kind::gpu) ++log_.calls;
    if (kind >= Kind::copy && kind < Kind::allocate) return;
    const Word object = record.fields.object;
    if (is_allocation(record)) {
      (kind == Kind::create_physical ? handles_ : addresses_)[object] = log_.is_exported.size();
      log_.is_exported.push_back(false);
    } else if (kind == Kind::export_physical && handles_.contains(object)) {
      log_.is_exported[handles_[object]] = true;
    } else if (kind == Kind::export_memory || kind == Kind::export_pointer) {
      // If the pointer is in no allocation, the one below it is judged for nothing.
      const auto after = addresses_.upper_bound(object);
      if (after != addresses_.begin()) log_.is_exported[std::prev(after)->second] = true;
    }
    // What lay in a new allocation has been freed.
    if (is_allocation(record) && kind != Kind::create_physical && object + record.fields.size > object)
      addresses_.erase(addresses_.upper_bound(object), addresses_.lower_bound(object + record.fields.size));
  }

 private:
  void add_stack(const Record& record) {
    const auto frames = record.list.first(std::min<std::size_t>(record.fields.object, record.list.size()));
    StackRecord& stack = log_.stacks.emplace_back(StackRecord{{}, text_of(record, frames.size())});
    for (const Word word : frames) {
      const auto frame = std::bit_cast<capture::Frame>(word);
      if (frame.module >= 1 && frame.module <= log_.modules.size()) stack.frames.push_back(frame);
    }
  }

  Log& log_;
  std::map<Word, std::size_t> addresses_;
  std::map<Word, std::size_t> handles_;
};

}  // namespace

bool RecordReader::has_words(std::size_t count) {
  if (buffer_.size() - at_ >= count) return true;
  buffer_ = std::vector<Word>(std::min<Word>(buffer_words, (end_ - std::min(end_, offset_)) / sizeof(Word)));
  buffer_.resize(read_words(path_, buffer_, offset_));
  at_ = 0;
  return buffer_.size() >= count;
}

bool RecordReader::next(Record& record) {
  if (!has_words(head_words)) return false;
  const Time earlier = record.head.time;
  std::memcpy(static_cast<void*>(&record.head), &buffer_[at_], sizeof record.head);
  const capture::RecordHead& head = record.head;
  const std::size_t list_start = head_words + static_cast<std::size_t>(std::popcount(head.present));
  if (head.words < list_start || head.words > most_record_words || !has_words(head.words)) return false;
  const std::span<const Word> words{&buffer_[at_], head.words};
  if (head.checksum != capture::checksum_of(words) || !head.result.is_sound() || head.time < earlier) return false;
  std::array<Word, capture::field_count> fields{};
  for (std::size_t field = 0, from = head_words; field < fields.size(); ++field) {
    if ((head.present >> field & 1U) != 0) fields[field] = words[from++];
  }
  record.fields = std::bit_cast<capture::Fields>(fields);
  record.list = words.subspan(list_start);
  at_ += words.size();
  offset_ += words.size_bytes();
  return true;
}

const std::string& Log::name(Word number) const {
  static const std::string none;
  return number >= 1 && number <= names.size() ? names[number - 1] : none;
}

std::string uuid_in(const Record& record) {
  const auto bytes = std::bit_cast<std::array<std::uint8_t, 16>>(std::array{record.fields.object, record.fields.other});
  std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (const std::size_t at : {20, 16, 12, 8}) text.insert(at, "-");
  return "GPU-" + text;
}

bool is_locked(const fs::path& path) {
  return flock(opened(path).get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Log read_log(const fs::path& path) {
  Log log{.path = path, .is_running = is_locked(path)};
  log.damage = read_header(log);
  if (!log.damage.empty()) return log;
  log.is_running &= !log.progress.seen_dead.is_set() && !log.progress.exited_at.is_set();
  const Word used = log.progress.used.value();
  RecordReader reader{path, used};
  Survey survey{log};
  for (Record record; reader.next(record);) survey.add(record);
  log.sound_bytes = reader.offset();
  std::error_code gone;
  if (log.sound_bytes != used) {
    log.damage = fs::file_size(path, gone) < used ? fmt::format("is cut short: it should have {} bytes", used)
                                                  : fmt::format("is damaged at byte {}", log.sound_bytes);
  }
  return log;
}

}  // namespace cts::trace
