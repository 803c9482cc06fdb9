// Writes report.md and repro.cu for one case of a stored run.
#pragma once

#include "results/judge/results.hpp"

namespace cts {

struct ReportRequest {
  std::string folder{};
  std::string case_id{};
  std::string destination{};
  std::string toolkit{};
  std::vector<std::string> launcher{};  // for the replays
  bool identify = false;
  bool shrink = false;
};

ExitCode write_report(const ReportRequest& request);

// Says what it wrote. With no program it writes the report alone.
void write_report_files(const fs::path& folder, const std::string& report, const std::string& program,
                        const std::string& about_program);

}  // namespace cts
