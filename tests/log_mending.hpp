#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "capture/log_format.hpp"

namespace cts::capture {

// Makes any bytes pass for a sound log, as far as they can be split into records.
inline std::string with_fitting_checksums(std::string bytes) {
  if (bytes.size() < sizeof(LogHeader)) return bytes;
  std::vector<Word> words(bytes.size() / sizeof(Word));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(Word));
  const auto mend = [](Word& word) { word = word == 0 ? 0 : Checked::of(word >> 16U).word; };
  std::size_t at = sizeof(LogHeader) / sizeof(Word);
  for (Word time = 0; at < words.size();) {
    const std::size_t length = words[at] >> 32U & 0xffffU;
    if (length < head_words || at + length > words.size()) break;
    mend(words[at + 1]);
    time = words[at + 2] = std::max(time, words[at + 2]);
    words[at] = (words[at] & ~Word{0xffffffff}) | checksum_of({&words[at], length});
    at += length;
  }
  const std::span progress{&words[offsetof(LogHeader, progress) / sizeof(Word)], sizeof(Progress) / sizeof(Word)};
  for (Word& word : progress) mend(word);
  progress[0] = Checked::of(at * sizeof(Word)).word;
  words[2] = hash_of({&words[offsetof(LogHeader, identity) / sizeof(Word)], sizeof(Identity) / sizeof(Word)});
  std::memcpy(bytes.data(), words.data(), words.size() * sizeof(Word));
  return bytes;
}

}  // namespace cts::capture
