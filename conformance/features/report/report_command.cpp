#include "features/commands.hpp"
#include "reproducer/write_report.hpp"
#include "results/storage/results_folder.hpp"

namespace cts {

Subcommand add_report_command(CLI::App& app, const ReportIfTrace& report_trace) {
  CLI::App& parser = *app.add_subcommand(
      "report", "Write a bug report and a one-file reproducer for a case of a run, or a finding of a trace");
  const auto request = std::make_shared<ReportRequest>();
  add_text(parser, "DIR", request->folder, "", "The folder that a run or a trace wrote")->required();
  add_text(parser, "ID", request->case_id, "",
           "The case of a run; or, for a trace, a rule (that of its gravest finding)");
  add_text(parser, "--out", request->destination, "DIR", "The folder for report.md and repro.cu")->required();
  add_toolkit(parser, request->toolkit);
  CLI::Option* shrinks =
      parser.add_flag("--shrink", request->shrink, "Replay for up to 90 s, to drop what the finding does not need");
  add_launcher(parser, request->launcher)->needs(shrinks);
  parser.add_flag("--identify", request->identify,
                  "Include the names of the host and the layers, the launcher, UUIDs and paths");
  const auto action = [request, report_trace] {
    require_outside(request->destination, {request->folder});
    for (const char* name : {"report.md", "repro.cu"}) {
      const fs::path file = fs::path{request->destination} / name;
      if (fs::exists(fs::symlink_status(file))) fail("{} already exists; name another folder", file.string());
    }
    const auto code = report_trace(*request);
    return code ? *code : write_report(*request);
  };
  return {parser, action, AnswerIs::in_files};
}

}  // namespace cts
