// What `explain` prints, gathered first so that it can be kept to one screen.
#pragma once

#include <string>
#include <vector>

namespace cts {

enum class AnswerLength { brief, verbose };

class ScreenAnswer {
 public:
  using Lines = std::vector<std::string>;

  explicit ScreenAnswer(AnswerLength length) : length_(length) {}

  [[nodiscard]] bool is_verbose() const { return length_ == AnswerLength::verbose; }

  void heading(const std::string& text);

  // An entry may have several lines, which are shown or left out together. With no entries there is no section.
  void section(const std::string& title, const Lines& entries);

  // These come last, and are never left out or wrapped, since they have commands to paste.
  void next_step(const std::string& text) { next_steps_.push_back(text); }

  // A brief answer is wrapped, and loses its last entries if it is too long.
  void print() const;

 private:
  struct Entry {
    std::string title{};  // if it is the first of its section
    std::string text{};
  };

  [[nodiscard]] Lines lines_of(const std::string& text) const;

  AnswerLength length_;
  std::vector<Entry> entries_;
  Lines next_steps_;
};

}  // namespace cts
