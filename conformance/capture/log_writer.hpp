// Appends records to a mapped file, so that all of them are there however the process ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "capture/log_format.hpp"

namespace cts::capture {

struct Entry {
  RecordHead head{};
  Fields fields{};
  std::vector<Word> list{};

  void add_text(std::string_view text);
};

Time now();
std::uint32_t this_thread_id();

// One thread may use it at a time. It keeps no descriptor, since the program may close any and reuse the number.
class LogWriter {
 public:
  // Says so on standard error if it cannot make its file, and then writes nothing.
  explicit LogWriter(Identity identity);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  ~LogWriter();

  // Gives the place for the call's result, or null if the record was not written.
  Checked* append(const Entry& entry);

  void stop(Loss loss, int detail = 0);
  void set(Checked Progress::*field, Word value);

  [[nodiscard]] bool takes(Kind kind) const { return is_open_ && !(is_work(kind) && has_stopped_work_); }

 private:
  bool create(Identity identity);
  bool make_room(Word bytes);

  std::string path_;
  LogHeader* header_ = nullptr;
  Word limit_ = default_log_bytes;
  Word room_ = 0;
  Word used_ = sizeof(LogHeader);
  bool is_open_ = false;
  bool has_stopped_work_ = false;
};

inline void publish(Checked& place, Word value) {
  __atomic_store_n(&place.word, Checked::of(value).word, __ATOMIC_RELEASE);
}

}  // namespace cts::capture
