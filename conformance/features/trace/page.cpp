// report.html, with each finding as a timeline that has a lane for each process.
#include "base/text.hpp"
#include "features/trace/findings.hpp"
#include "results/report/html.hpp"

namespace cts::trace {
namespace {

const char* tone_of(const TraceFinding& finding) {
  if (!finding.counts()) return "none";
  return finding.severity == FindingSeverity::error ? "bad" : "warn";
}

Html card_of(const ShownCall& call, const char* tone) {
  std::vector<std::string> frames;
  frames.reserve(call.stack.frames.size());
  for (const SourcePlace& frame : call.stack.frames)
    frames.push_back(frame.file.empty() ? frame.text() : fmt::format("{}:{}", frame.file, frame.line));
  Html card = Html{"b", call.action()} + Html{"div", call.stack.caller.text()};
  if (!call.function.empty()) card += Html{"small", call.result.empty() ? "did not return" : call.result};
  if (call.is_the_mistake) card += Html{"div", Html{"b", "← here"}};
  if (frames.size() > 1) card += folded(Html{"span class=\"note\"", "stack"}, Html{"pre", joined(frames, "\n")});
  return {R"(div class="call {}")", card, call.is_the_mistake ? tone : "none"};
}

// Time runs down. The steps are even, since the calls that matter may be microseconds or hours apart.
Html timeline_of(const std::vector<ShownCall>& calls, const TraceReport& report, const char* tone) {
  std::set<std::size_t> lanes;
  for (const ShownCall& call : calls) lanes.insert(call.process);
  std::vector<Html> titles{"Time"};
  for (const std::size_t lane : lanes)
    titles.push_back(Html{report.processes[lane].label} + Html{"small", report.processes[lane].program});
  Html rows = html_row(titles, "th");
  for (const ShownCall& call : calls) {
    std::vector<Html> cells{fmt::format("{:.6f} s", call.seconds)};
    for (const std::size_t lane : lanes) cells.push_back(lane == call.process ? card_of(call, tone) : Html{});
    rows += html_row(cells);
  }
  return {R"(div class="scroll")", Html{R"(table class="lanes")", rows}};
}

Html part_for(const TraceFinding& finding, const TraceReport& report) {
  const Html title = mark(name_of(finding.severity), tone_of(finding)) + Html{finding.rule + ": " + finding.message};
  const Html body =
      timeline_of(finding.calls, report, finding.counts() ? tone_of(finding) : "warn") +
      html_fields({{"Fix", finding.fix},
                   {"Blame", name_of(finding.blame)},
                   {"Times", finding.count == 1 ? "" : fmt::format("{}; this is the first", finding.count)},
                   {"Suppressed", finding.suppressed_because}});
  return finding.counts() ? Html{"h3", title} + body : folded(title, body);
}

}  // namespace

std::string page_of(const TraceReport& report) {
  const char* const tone = report.verdict == TraceVerdict::clean      ? "good"
                           : report.verdict == TraceVerdict::findings ? "bad"
                                                                      : "warn";
  Html page{R"(header class="{}")", Html{"h1", report.conclusion()}, tone};
  for (const std::string& line : report.banners()) page += Html{R"(div class="banner warn")", line};
  Html counting;
  Html others;
  for (const TraceFinding& finding : report.findings)
    (finding.counts() ? counting : others) += part_for(finding, report);
  page += section("Findings", counting);
  if (!report.unfinished.empty()) page += section("Waiting in CUDA", timeline_of(report.unfinished, report, "none"));
  if (!report.gaps.empty()) page += section("Why the trace is incomplete", html_list(report.gaps));
  page += section("Notes, and what is suppressed", others);
  if (!report.remarks.empty()) page += section("Remarks", html_list(report.remarks));
  Html rows;
  for (const TracedProcess& process : report.processes)
    rows += html_row({process.label, process.program, name_of(process.state), std::to_string(process.records)});
  if (!rows.empty()) page += section("Processes", html_table({"Process", "Program", "State", "Records"}, rows));
  return page.page("ipc-cts trace");
}

}  // namespace cts::trace
