#include "features/explain/answer.hpp"

#include "results/report/terminal.hpp"

namespace cts {

void ScreenAnswer::heading(const std::string& text) { entries_.push_back({text, ""}); }

void ScreenAnswer::section(const std::string& title, const Lines& entries) {
  for (const auto& text : entries) entries_.push_back({&text == &entries.front() ? title : "", text});
}

// Indented. What is wrapped is indented further.
ScreenAnswer::Lines ScreenAnswer::lines_of(const std::string& text) const {
  constexpr std::size_t width = 100;
  Lines lines;
  for (const auto& whole : text.empty() ? Lines{} : split(text, '\n')) {
    std::string line = "  " + whole;
    const std::string indent(std::max<std::size_t>(line.find_first_not_of(' '), 5), ' ');
    while (!is_verbose() && line.size() > width) {
      const std::size_t gap = line.rfind(' ', width);
      if (gap <= indent.size()) break;
      lines.push_back(line.substr(0, gap));
      line.replace(0, gap + 1, indent);
    }
    lines.push_back(line);
  }
  return lines;
}

void ScreenAnswer::print() const {
  constexpr std::size_t most_lines = 40;
  std::size_t used = next_steps_.size() + 3;  // with a blank line, a title, and the line that says what is left out
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    const Lines lines = lines_of(entry.text);
    const std::string title = entry.title.empty() ? "" : (index == 0 ? "" : "\n") + entry.title + "\n";
    used += lines.size() + std::ranges::count(title, '\n');
    if (!is_verbose() && used > most_lines) {
      say(fmt::format("  And {} more, which --verbose shows.\n", entries_.size() - index), Colour::dim);
      break;
    }
    say(title, Colour::bold);
    for (const auto& line : lines) say(line + "\n");
  }
  if (!next_steps_.empty()) say("\nNext\n", Colour::bold);
  for (const auto& step : next_steps_) say("  " + step + "\n");
}

}  // namespace cts
