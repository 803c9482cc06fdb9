#include "base/text.hpp"
#include "features/trace/findings.hpp"

namespace cts::trace {
namespace {

std::string processes_in_words(std::size_t count, std::string_view kind = "") {
  return fmt::format("{} {}process{}", count, kind, count == 1 ? "" : "es");
}

std::string lines_of(const std::vector<ShownCall>& calls, const TraceReport& report) {
  std::size_t label_width = 0;
  std::size_t place_width = 0;
  for (const ShownCall& call : calls) {
    label_width = std::max(label_width, report.processes[call.process].label.size());
    place_width = std::max(place_width, call.stack.caller.text().size());
  }
  std::string lines;
  bool is_after_mistake = false;
  for (const ShownCall& call : calls) {
    std::string action = call.action();
    if (call.has_failed) {
      action += " gave " + call.result;
    } else if (call.result.empty() && !call.function.empty()) {
      action += report.processes[call.process].state == ProcessState::running ? " has not returned" : " never returned";
    } else if (is_after_mistake && !call.function.empty()) {
      action += ", and CUDA reported success";
    }
    is_after_mistake |= call.is_the_mistake;
    lines +=
        fmt::format("  {:7.3f} s  {:<{}}  {:<{}}  {}{}\n", call.seconds, report.processes[call.process].label,
                    label_width, call.stack.caller.text(), place_width, action, call.is_the_mistake ? "  <- here" : "");
  }
  return lines;
}

std::string times_of(const TraceFinding& finding) {
  return finding.count == 1 ? "" : fmt::format(" ({} times)", finding.count);
}

}  // namespace

std::vector<std::string> TraceReport::banners() const {
  std::vector<std::string> lines;
  if (is_simulated)
    lines.emplace_back("SIMULATED: the program ran on the simulator. This says nothing about any hardware.");
  if (!fault.empty()) lines.push_back("FAULT INJECTED: " + fault);
  return lines;
}

std::string TraceReport::conclusion() const {
  std::vector<std::string> found;
  for (const auto& [blame, noun, ending] : {std::tuple{Blame::program, "mistake", ""},
                                            {Blame::environment, "failure", " of the environment"},
                                            {Blame::platform, "fault", " of the platform"},
                                            {Blame::unknown, "finding", " of unknown cause"}}) {
    const auto count = std::ranges::count_if(
        findings, [whose = blame](const TraceFinding& one) { return one.counts() && one.blame == whose; });
    if (count > 0) found.push_back(counted(static_cast<std::size_t>(count), noun) + ending);
  }
  if (verdict == TraceVerdict::findings)
    return fmt::format("{} in {}.", joined(found, " and "), processes_in_words(processes.size()));
  if (verdict == TraceVerdict::unknown)
    return processes.empty() ? "Nothing was judged." : "No mistake found so far, but the trace is incomplete.";
  const bool has_suppressed = std::ranges::any_of(
      findings, [](const TraceFinding& finding) { return finding.severity != FindingSeverity::note; });
  return fmt::format("No {}mistake found in {}, which shared {} and {}.", has_suppressed ? "other " : "",
                     processes_in_words(processes.size(), "CUDA "), counted(shared_buffers, "buffer"),
                     counted(shared_events, "event"));
}

std::string text_of(const TraceFinding& finding, const TraceReport& report) {
  return fmt::format("{} {}: {}{}\n{}  Blame: {}. {}\n", name_of(finding.severity), finding.rule, finding.message,
                     times_of(finding), lines_of(finding.calls, report), name_of(finding.blame),
                     replaced(finding.fix, "\n", "\n  "));
}

// It ends without a line end, so that the caller can go on.
std::string screen_of(const TraceReport& report) {
  std::string text;
  for (const std::string& line : report.banners()) text += line + "\n";
  std::map<std::string, TraceFinding> notes;  // Each rule gets one line, and the page has the rest.
  for (const TraceFinding& finding : report.findings) {
    if (finding.counts()) {
      text += text_of(finding, report);
    } else if (finding.severity != FindingSeverity::note) {
      text += fmt::format("suppressed {}{}: {}\n", finding.rule, times_of(finding), finding.suppressed_because);
    } else if (finding.suppressed_because.empty() && !notes.try_emplace(finding.rule, finding).second) {
      notes.at(finding.rule).count += finding.count;
    }
  }
  for (const TraceFinding& finding : report.findings) {
    if (finding.counts()) notes.erase(finding.rule);
  }
  for (const auto& [rule, note] : notes) {
    const std::string place = note.mistake().stack.caller.text();
    text += fmt::format("note {}: {}{}{}\n", rule, place.empty() ? "" : place + ": ", note.message, times_of(note));
  }
  if (!report.unfinished.empty()) text += "Waiting in CUDA:\n" + lines_of(report.unfinished, report);
  if (!report.last_calls.empty())
    text += "The last calls of the processes that are not waiting in CUDA:\n" + lines_of(report.last_calls, report);
  constexpr std::size_t most_gaps = 10;
  if (!report.gaps.empty()) text += "Incomplete: " + joined_briefly(report.gaps, most_gaps, "\nIncomplete: ") + "\n";
  for (const std::string& remark : report.remarks) text += remark + "\n";
  return text + report.conclusion();
}

}  // namespace cts::trace
