// What the features give to `cli`. Each function is in its feature's folder, and adds a command with its options.
#pragma once

#include "reproducer/write_report.hpp"
#include "results/judge/certificate.hpp"
#include "runner/options.hpp"
#include "runner/replays.hpp"
#include "runner/runner.hpp"

namespace cts {

// Judges a bundle by the editions that are installed, as `verify` does.
Assessment assess_bundle(const fs::path& folder, const Installation& installation, const Expectations& expectations);
using VerifyBundle = std::function<decltype(assess_bundle)>;

// Judges the folders as one job's traces. Gives nothing if none of them is a trace.
std::optional<ExitCode> judge_if_traces(const std::vector<std::string>& paths, const std::string& suppress);
using JudgeIfTraces = std::function<decltype(judge_if_traces)>;

std::optional<ExitCode> report_if_trace(const ReportRequest& request);
using ReportIfTrace = std::function<decltype(report_if_trace)>;

// As ReplayMaker has them.
std::vector<CaseInfo> find_replays(const std::vector<std::string>& folders);
ReplayCase make_replay(const CaseInfo& found, const Platform& platform);

Subcommand add_certify_command(CLI::App& app, const std::vector<std::string>& command_line);
Subcommand add_claims_command(CLI::App& app);
Subcommand add_compare_command(CLI::App& app, const VerifyBundle& verify);
Subcommand add_ctest_command(CLI::App& app, const RunCase& run_one, const ReplayMaker& maker);
Subcommand add_doctor_command(CLI::App& app);
Subcommand add_exec_command(CLI::App& app);
Subcommand add_explain_command(CLI::App& app);
Subcommand add_explore_command(CLI::App& app);
Subcommand add_faults_command(CLI::App& app, const RunCase& run_one);
Subcommand add_judge_command(CLI::App& app, const JudgeIfTraces& judge_traces);
Subcommand add_list_command(CLI::App& app);
Subcommand add_pair_command(CLI::App& app);
Subcommand add_platform_command(CLI::App& app);
Subcommand add_record_command(CLI::App& app);
Subcommand add_report_command(CLI::App& app, const ReportIfTrace& report_trace);
Subcommand add_run_command(CLI::App& app, const RunCase& run_one, const ReplayMaker& maker);
Subcommand add_share_command(CLI::App& app);
Subcommand add_trace_command(CLI::App& app);
Subcommand add_verify_command(CLI::App& app);

// A monitor gets the format of `doctor` even if the command line is wrong. Any other line gets only the usual code.
ExitCode answer_mistake(const std::vector<std::string>& command_line, const std::string& mistake);
ExitCode code_for_no_answer(const std::vector<std::string>& command_line);

}  // namespace cts
