#include "base/text.hpp"
#include "features/trace/findings.hpp"
#include "results/report/junit.hpp"

namespace cts::trace {
namespace {

Json json_of(const ShownCall& call, const TraceReport& report) {
  const TracedProcess& process = report.processes[call.process];
  const SourcePlace& caller = call.stack.caller;
  Json json{{"pid", process.pid},
            {"seconds", call.seconds},
            {"function", call.function.empty() ? "exit" : call.function},
            {"result", call.result.empty() ? Json{} : Json(call.result)}};
  if (process.rank) json["rank"] = *process.rank;
  if (call.is_the_mistake) json["here"] = true;
  if (!caller.file.empty()) json["line"] = caller.line;
  for (const auto& [name, text] : {std::pair{"file", caller.file},
                                   {"library", caller.library},
                                   {"symbol", caller.symbol},
                                   {"kernel", call.kernel}}) {
    if (!text.empty()) json[name] = text;
  }
  return json;
}

Json json_of(const TraceReport& report) {
  Json processes = Json::array();
  for (const TracedProcess& process : report.processes) {
    processes.push_back({{"pid", process.pid},
                         {"rank", process.rank},
                         {"program", process.program},
                         {"state", process.state},
                         {"records", process.records},
                         {"waiting_in", Json::array()}});
  }
  for (const ShownCall& call : report.unfinished)
    processes[call.process]["waiting_in"].push_back(json_of(call, report));
  Json findings = Json::array();
  for (const TraceFinding& finding : report.findings) {
    Json json{{"rule", finding.rule},       {"severity", finding.severity}, {"blame", finding.blame},
              {"message", finding.message}, {"fix", finding.fix},           {"count", finding.count}};
    for (const ShownCall& call : finding.calls) json["calls"].push_back(json_of(call, report));
    if (!finding.suppressed_because.empty()) json["suppressed"] = finding.suppressed_because;
    if (finding.advice) json["advice"] = *finding.advice;
    if (!finding.deviation.empty()) json["deviation"] = finding.deviation;
    findings.push_back(json);
  }
  return {{"format", trace_format},
          {"verdict", report.verdict},
          {"simulated", report.is_simulated},
          {"fault", report.fault},
          {"processes", processes},
          {"findings", findings},
          {"incomplete", report.gaps},
          {"remarks", report.remarks},
          {"shared_buffers", report.shared_buffers},
          {"shared_events", report.shared_events}};
}

std::string junit_of(const TraceReport& report) {
  std::vector<JunitTest> tests;
  for (const TraceFinding& finding : report.findings) {
    const std::string place = finding.mistake().stack.caller.text();
    tests.push_back({"trace", fmt::format("{}{}{}", finding.rule, place.empty() ? "" : " at ", place), 0,
                     finding.counts() ? JunitEnd::failure : JunitEnd::success, finding.message,
                     text_of(finding, report)});
  }
  std::vector<std::string> lines = report.gaps;
  lines.insert(lines.end(), report.remarks.begin(), report.remarks.end());
  lines.push_back(report.conclusion());
  tests.push_back({"trace", "complete", 0, report.gaps.empty() ? JunitEnd::success : JunitEnd::error, lines.front(),
                   joined(lines, "\n")});
  return junit_suite(fmt::format("ipc-cts trace{}{}", report.is_simulated ? " (SIMULATED)" : "",
                                 report.fault.empty() ? "" : " (FAULT INJECTED)"),
                     tests, report.banners(), {});
}

}  // namespace

void write_reports(const TraceReport& report, const fs::path& folder) {
  write_file(folder / "findings.json", to_document(json_of(report)));
  write_file(folder / "junit.xml", junit_of(report));
  write_file(folder / "report.html", page_of(report));
}

}  // namespace cts::trace
