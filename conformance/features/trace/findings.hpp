// A judged trace in words. The screen and the three files are all made from this.
#pragma once

#include "calls/script.hpp"
#include "features/trace/folder.hpp"
#include "features/trace/suppressions.hpp"

namespace cts::trace {

CTS_ENUM(Blame, program, environment, platform, unknown);
CTS_ENUM(TraceVerdict, clean, findings, unknown);
CTS_ENUM(ProcessState, running, exited, ended);

struct ShownCall {
  std::size_t process = 0;  // among the report's
  double seconds = 0;       // since the first process of its host started CUDA
  std::string function{};   // none for the end of the process
  std::string kernel{};
  std::string result{};  // none if it has not returned
  bool has_failed = false;
  bool is_the_mistake = false;
  CallStack stack{};
  Moment moment{};

  // Such as "cudaFree", "launch of fill" or "the process ends".
  [[nodiscard]] std::string action() const;
};

struct TraceFinding {
  std::string rule{};
  FindingSeverity severity = FindingSeverity::note;
  Blame blame = Blame::program;
  std::string message{};
  std::string fix{};
  std::size_t count = 0;
  std::vector<ShownCall> calls{};  // of its first time, in order
  std::string suppressed_because{};
  std::optional<Advice> advice{};  // if the processes differ in a way that may explain it
  std::string deviation{};

  [[nodiscard]] bool counts() const { return severity != FindingSeverity::note && suppressed_because.empty(); }
  [[nodiscard]] const ShownCall& mistake() const { return *std::ranges::find(calls, true, &ShownCall::is_the_mistake); }
};

struct TracedProcess {
  Word pid = 0;
  std::optional<std::int64_t> rank{};
  std::string label{};
  std::string program{};
  ProcessState state = ProcessState::ended;
  std::size_t records = 0;
};

struct TraceReport {
  TraceVerdict verdict = TraceVerdict::unknown;
  bool is_simulated = false;
  std::string fault{};
  std::vector<TracedProcess> processes{};
  std::vector<TraceFinding> findings{};  // the gravest first
  std::vector<ShownCall> unfinished{};
  std::vector<ShownCall> last_calls{};  // of the running processes that are in none
  std::vector<std::string> gaps{};
  std::vector<std::string> remarks{};  // what was not seen, and the like
  std::size_t shared_buffers = 0;
  std::size_t shared_events = 0;
  std::vector<Log> logs{};

  [[nodiscard]] std::vector<std::string> banners() const;
  [[nodiscard]] std::string conclusion() const;
};

// What is incomplete beside the logs themselves.
void add_gaps_of_commands(const TraceFolder& folder, std::vector<std::string>& gaps);

TraceReport report_on(const std::vector<TraceFolder>& folders, const Claims& claims, const Suppressions& suppressions,
                      Places& places);

// The script's last call is refused with that code, as a traced call was.
void end_with_traced_refusal(script::Script& script, int code);

// In screen.cpp and page.cpp.
std::string text_of(const TraceFinding& finding, const TraceReport& report);
std::string screen_of(const TraceReport& report);
std::string page_of(const TraceReport& report);

// findings.json, junit.xml and report.html.
void write_reports(const TraceReport& report, const fs::path& folder);

}  // namespace cts::trace
