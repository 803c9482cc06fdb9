#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/compare/reports.hpp"
#include "results/report/concluding.hpp"
#include "results/report/wording.hpp"

namespace cts {
namespace {

struct CompareOptions {
  std::vector<std::string> folders;
  std::string page;
  std::string verdicts_file;
  bool json = false;
  bool fail_slow = false;
  bool verify = false;
};

std::string name_of_run(const std::string& path, const Plan& plan) {
  const bool is_plain = plan.node.empty() || (fs::path{path} / "").parent_path().filename() == plan.node;
  return is_plain ? path : fmt::format("{} on {}", path, plan.node);
}

// A node's output lies beside its folder, since the folder may never have been made.
std::string last_line_of_log(const std::string& folder) {
  const fs::path log = (fs::path{folder} / "").parent_path().concat(".log");
  std::error_code unreadable;
  if (!fs::is_regular_file(fs::symlink_status(log, unreadable))) return "";
  const std::string tail = trimmed(valid_utf8(read_tail(log, 4096)));
  return trimmed(tail.substr(tail.rfind('\n') + 1));
}

class ComparedFolders {
 public:
  void add_run(const std::string& path) {
    Results results;
    try {
      const ResultsFolder folder{path};
      const Plan plan = folder.read_plan();
      results = judge_folder(folder, plan,
                             plan.libraries.empty() ? expectations_ : Installation{plan.libraries}.expectations(),
                             Detail::whole);
    } catch (const std::exception& error) {
      silent_.emplace_back(path, error.what());
      return;
    }
    if (is_first_copy(path, results))
      fleet_.add(name_of_run(path, results.plan), platform_line(results.plan.platform), results);
  }

  void add_bundle(const std::string& path, const VerifyBundle& verify, NodeVerdicts& node_verdicts) {
    if (std::error_code unreadable; !fs::exists(fs::path{path} / checksums_file_name, unreadable)) {
      silent_.emplace_back(path, "it has no sealed bundle");
      return node_verdicts.add_never_reported(path, last_line_of_log(path));
    }
    Assessment assessment{.is_damaged = true};
    try {
      assessment = verify(path, installation_, expectations_);
    } catch (const Error& error) {
      assessment.certificate.deny({error.what()});
    }
    if (assessment.is_damaged) {
      silent_.emplace_back(path, assessment.certificate.denials.front());
      return node_verdicts.add_unreadable(path, assessment.certificate.denials);
    }
    if (!is_first_copy(path, assessment.results)) return;
    const Plan& plan = assessment.results.plan;
    fleet_.add(name_of_run(path, plan), platform_line(plan.platform), assessment.results);
    node_verdicts.add(name_of_run(path, plan), assessment.results, assessment.certificate);
  }

  [[nodiscard]] Comparison compare(bool slow_fails) const {
    Comparison comparison = fleet_.compare();
    comparison.silent = silent_;
    comparison.slow_fails = slow_fails;
    return comparison;
  }

 private:
  // A copy may well stand where another node's results should.
  bool is_first_copy(const std::string& path, const Results& results) {
    std::string marks = to_line(results.plan);
    for (const CaseResult& result : results.cases) marks += fmt::format(" {}", result.run.seconds);
    const auto [first, is_new] = first_paths_.emplace(sha256(marks), path);
    if (!is_new) silent_.emplace_back(path, "it is a copy of " + first->second);
    return is_new;
  }

  Installation installation_;
  Expectations expectations_ = installation_.expectations();  // Expected files would only hide what the runs did.
  Fleet fleet_{installation_.cases()};
  std::vector<std::pair<std::string, std::string>> silent_;
  std::map<std::string, std::string> first_paths_;  // by a digest of the run
};

std::vector<std::string> each_folder_once(std::vector<std::string> paths) {
  std::set<fs::path> seen;
  std::erase_if(paths, [&](const std::string& path) {
    std::error_code unreadable;
    const fs::path place = fs::weakly_canonical(fs::path{path} / "", unreadable) / "";
    return !unreadable && !seen.insert(place).second;
  });
  return paths;
}

// `marks` are texts of which each file of its kind has one near its start.
void require_replaceable(const fs::path& file, const std::vector<std::string>& inputs, const char* kind,
                         const std::vector<std::string_view>& marks) {
  if (file.empty()) return;
  require_outside(file, inputs);
  const fs::file_status status = fs::symlink_status(file);
  if (!fs::exists(status)) return;
  const auto start = fs::is_regular_file(status) ? try_read(file, 1024) : std::nullopt;
  const auto is_there = [&](std::string_view mark) { return start->find(mark) != std::string::npos; };
  if (!start || !(start->empty() || std::ranges::any_of(marks, is_there)))
    fail("{} exists and is no {} from `compare`; name another file", file.string(), kind);
}

void write_page(const fs::path& file, const Comparison& comparison, const NodeVerdicts* node_verdicts = nullptr) {
  if (file.empty()) return;
  if (file.has_parent_path()) make_folder(file.parent_path());
  write_file(file, comparison_page(comparison, node_verdicts));
}

ExitCode compare_runs(const CompareOptions& options) {
  const auto paths = each_folder_once(options.folders);
  if (paths.size() < 2) fail("compare needs at least two different results folders");
  ComparedFolders folders;
  for (const auto& path : paths) folders.add_run(path);
  const Comparison comparison = folders.compare(options.fail_slow);
  if (comparison.has_no_case_in_common)
    fail("no case has a result in every one of these runs, so they cannot be compared");
  if (options.json) {
    emit(to_document(comparison_json(comparison)));
  } else {
    print_comparison(comparison);
  }
  write_page(options.page, comparison);
  return comparison.code();
}

ExitCode compare_bundles(const CompareOptions& options, const VerifyBundle& verify) {
  ComparedFolders folders;
  NodeVerdicts node_verdicts;
  const auto paths = each_folder_once(options.folders);
  for (const auto& path : paths) folders.add_bundle(path, verify, node_verdicts);
  const Comparison comparison = folders.compare(options.fail_slow);
  node_verdicts.note(comparison);
  const ExitCode code = node_verdicts.is_all_certified() ? comparison.code() : ExitCode::red;
  if (options.json) {
    Json json = comparison_json(comparison);
    json["nodes"] = node_verdicts_json(node_verdicts);
    json["exit_code"] = static_cast<int>(code);
    emit(to_document(json));
  } else {
    if (paths.size() > 1) print_comparison(comparison);
    say(fmt::format("\n{}{}\n", certified_count_line(node_verdicts),
                    comparison.simulated > 0 ? fmt::format(", and {} SIMULATED", comparison.simulated) : ""),
        colour_of(code));
    say(node_verdicts_table(node_verdicts));
  }
  if (!options.verdicts_file.empty()) write_file(options.verdicts_file, node_verdicts_lines(node_verdicts));
  write_page(options.page, comparison, &node_verdicts);
  return code;
}

ExitCode execute(const CompareOptions& options, const VerifyBundle& verify) {
  require_replaceable(options.page, options.folders, "page", {"<title>ipc-cts compare: "});
  require_replaceable(options.verdicts_file, options.folders, "list of verdicts",
                      {": certified\n", ": DENIED\n", ": NEVER REPORTED: "});
  if (!options.page.empty() && options.page == options.verdicts_file) fail("--html and --verdicts name the same file");
  return options.verify ? compare_bundles(options, verify) : compare_runs(options);
}

}  // namespace

Subcommand add_compare_command(CLI::App& app, const VerifyBundle& verify) {
  CLI::App& parser = *app.add_subcommand("compare", "Show what changed between two runs, or the odd ones among many");
  const auto options = std::make_shared<CompareOptions>();
  parser.add_option("RESULTS_DIR", options->folders, "Results folders or bundles")->required();
  add_json(parser, options->json);
  add_text(parser, "--html", options->page, "FILE", "Also write the comparison as one self-contained page");
  parser.add_flag("--fail-slow", options->fail_slow, "Exit 1 if a pair is far slower than others of its class");
  CLI::Option* verifies =
      parser.add_flag("--verify", options->verify, "Also verify each as a bundle, and end in a table of the nodes");
  add_text(parser, "--verdicts", options->verdicts_file, "FILE", "Write a line for each node to this file")
      ->needs(verifies);
  return {parser, [options, verify] { return execute(*options, verify); }};
}

}  // namespace cts
