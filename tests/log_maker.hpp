// Writes the logs of made-up processes, for what no program on the simulator can do or can do fast enough.
#pragma once

#include <bit>

#include "base/files.hpp"
#include "capture/log_writer.hpp"

namespace cts::capture {

class LogMaker {
 public:
  static constexpr Word context = 1;

  explicit LogMaker(const fs::path& folder) : log_(prepared(folder)) {
    name("cudaCall");
    call(Kind::context_created, {});
  }

  // Gives its number.
  Word name(std::string_view text) {
    Entry entry{{.kind = Kind::name}};
    entry.add_text(text);
    log_.append(entry);
    return ++names_;
  }

  void call(Kind kind, Fields fields, std::vector<Word> list = {}, Word result = 0) {
    fields.context = context;
    Entry entry{{.kind = kind, .result = Checked::of(result), .function = 1}, fields, std::move(list)};
    log_.append(entry);
    entry.head.is_second = 1;
    if (has_second_record(kind)) log_.append(entry);
  }

  // With each pointer as a parameter of its own.
  void launch(Word kernel, const std::vector<Word>& pointers, Word stream = 0) {
    std::vector<Word> list;
    list.reserve(pointers.size());
    for (const Word address : pointers) list.push_back(std::bit_cast<Word>(KernelPointer{address, list.size(), 0}));
    call(Kind::launch, {.object = kernel, .stream = stream, .flags = 1}, list);
  }

  void be_seen_alive() { log_.set(&Progress::seen_alive, now() / 1000 + 1); }

 private:
  static Identity prepared(const fs::path& folder) {
    make_folder(folder / "logs");
    write_file(folder / "trace.json", R"({"format": 1})");
    setenv(folder_variable, folder.c_str(), 1);
    return {};
  }

  LogWriter log_;
  Word names_ = 0;
};

}  // namespace cts::capture
