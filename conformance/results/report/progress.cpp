#include "results/report/progress.hpp"

namespace cts {
namespace {

std::string time_in_words(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

void RunProgress::begin(std::size_t done, const std::string& id) {
  constexpr std::size_t bar_width = 16;
  constexpr double seconds_between_lines = 20;
  if (is_verbose()) return;
  const double now = monotonic_seconds();
  std::string state = fmt::format("{}/{}", done, total_);
  if (not_green_ > 0) state += fmt::format(", {} not green", not_green_);
  if (run_here_ > 0)
    state += ", " +
             time_in_words((now - began_) * static_cast<double>(total_ - done) / static_cast<double>(run_here_)) +
             " left";
  if (!bar_) bar_.emplace();
  bar_->show(fmt::format("[{:<{}}] {}: {}", std::string(done * bar_width / total_, '#'), bar_width, state, id));
  if (bar_->is_shown() || now - last_logged_ < seconds_between_lines) return;
  last_logged_ = now;
  say(fmt::format("... {}: {}\n", state, id), Colour::dim);
}

void RunProgress::end(std::size_t done, const CaseResult& result) {
  ++run_here_;
  not_green_ += result.verdict >= Verdict::unjudged ? 1 : 0;
  if (is_verbose()) print_case_line(result, done, total_);
}

}  // namespace cts
