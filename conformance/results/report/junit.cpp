#include "results/report/junit.hpp"

#include "base/markup.hpp"
#include "base/text.hpp"
#include "results/report/client_wording.hpp"
#include "results/report/findings.hpp"
#include "results/report/formats.hpp"
#include "results/report/wording.hpp"

namespace cts {
namespace {

// CI systems track a failure by its text, so JUnit has the statuses and verdicts of the JSON, and not the screen's
// words.

// Nothing has `regressed` unless there was an earlier run.
std::string verdict_word(const Check& check) {
  return check.verdict == Verdict::regressed && !check.has_baseline ? "failed" : name_of(check.verdict);
}

std::string verdict_word(const CaseResult& result) {
  const auto worst = std::ranges::max_element(result.checks, [](const Check& one, const Check& other) {
    return std::pair{one.verdict, one.has_baseline} < std::pair{other.verdict, other.has_baseline};
  });
  return result.verdict == Verdict::regressed && worst != result.checks.end() ? verdict_word(*worst)
                                                                              : name_of(result.verdict);
}

template <Named Enum>
std::string tally(const std::vector<CaseResult>& cases, Enum CaseResult::*field) {
  std::map<Enum, int> counts;
  for (const CaseResult& result : cases) ++counts[result.*field];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [value, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of(value)));
  return joined(parts);
}

// What keeps the run from being green comes first.
std::string verdicts_of(const Results& results) {
  if (results.code == ExitCode::green || results.code == ExitCode::skipped)
    return tally(results.cases, &CaseResult::verdict);
  std::map<std::pair<Verdict, std::string>, std::size_t> counts;
  for (const CaseResult& result : results.cases) ++counts[{result.verdict, verdict_word(result)}];
  std::vector<std::string> bad;
  std::vector<std::string> others;
  for (const auto& [verdict, count] : counts) {
    const std::string part = fmt::format("{} {}", count, verdict.second);
    if (verdict.first >= Verdict::unjudged) {
      bad.insert(bad.begin(), part);
    } else {
      others.push_back(part);
    }
  }
  const char* title = bad.empty() ? ". The cases: " : ". The other cases: ";
  if (const std::string trouble = platform_trouble(results); !trouble.empty()) bad.push_back(trouble);
  return (bad.empty() ? "no case learnt anything" : joined(bad)) + (others.empty() ? "" : title + joined(others));
}

JunitTest test_of(const CaseResult& result, const Results& results, const Claims& claims) {
  const CaseRun& run = result.run;
  JunitTest test{run.id.substr(0, run.id.find('.')),
                 run.repeat == 1 ? run.id : fmt::format("{} (repeat {})", run.id, run.repeat), run.seconds};
  test.message = name_of(result.status) + (result.checks.empty() ? "" : ": " + result.checks.front().value);
  for (const FindingGroup& group : grouped_findings({&result, 1}, Grouping::by_check)) {
    const std::string title =
        fmt::format("{} {} ({})", verdict_word(*group.first), group.names.front(), name_of(group.first->status));
    Fields fields = explain(group, results.plan, claims, group.names.size());
    for (auto& [label, value] : fields) label = label == "process" ? "rank" : label;
    test.message = title + ": " + in_plain_words(group.first->value);
    test.text = title + "\n" + finding_text(fields) + test.text;
  }
  test.log = run.log;
  if (result.status == Status::unsupported || result.status == Status::inconclusive) test.end = JunitEnd::skipped;
  if (result.verdict >= Verdict::unjudged) test.end = is_red(result.verdict) ? JunitEnd::failure : JunitEnd::error;
  return test;
}

// A lost GPU, or a run in which nothing was learnt, fails no case.
JunitTest summary_test(const Results& results) {
  JunitTest test{"summary", "summary"};
  test.message = fmt::format("{}: {} ({}){}", headline(results.code), verdicts_of(results),
                             results.expected_file.empty() ? "no expected file" : "against " + results.expected_file,
                             verdict_caveats(results.plan));
  test.text = fmt::format("{}. {}: {}\n", gpus_tested_text(results), counted(results.cases.size(), "case"),
                          tally(results.cases, &CaseResult::status));
  if (!results.plan.excluded.empty()) test.text += excluded_line(results.plan, results.plan.excluded.size()) + "\n";
  for (const Remark& remark : remarks_on(results)) test.text += remark.text + "\n";
  for (const Unlearnt& one : results.unlearnt) test.text += "not learnt, " + one.text() + "\n";
  if (const auto& found = results.diagnosis) {
    test.text += fmt::format("{}\n{}: {}\nNext steps: {}\n", in_plain_words(joined(found->evidence, "\n")),
                             cause_title(*found), found->likely_cause, joined(found->next_steps, "; "));
  }
  if (const auto lines = affected_client_lines(results.affected_clients); !lines.empty())
    test.text += "These clients need what failed, going by their source. None of them was run here.\n" +
                 joined(lines, "\n") + "\n";
  if (results.code != ExitCode::green) test.end = results.code == ExitCode::red ? JunitEnd::failure : JunitEnd::error;
  return test;
}

std::string test_element(const JunitTest& test, const std::string& banner) {
  std::string xml = fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)", as_markup(test.area),
                                as_markup(test.name), test.seconds);
  std::string output = test.log;
  if (test.end >= JunitEnd::failure) {
    xml += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", test.end == JunitEnd::failure ? "failure" : "error",
                       as_markup(test.message), as_markup(banner + test.text));
  } else {
    if (test.end == JunitEnd::skipped) xml += fmt::format(R"(<skipped message="{}"/>)", as_markup(test.message));
    output = test.text + output;
  }
  if (!output.empty()) xml += "<system-out>" + as_markup(output) + "</system-out>";
  return xml + "</testcase>\n";
}

}  // namespace

std::string junit_suite(const std::string& name, const std::vector<JunitTest>& tests,
                        const std::vector<std::string>& banners, const Fields& properties) {
  std::string banner;
  for (const auto& line : banners) banner += line + "\n";
  std::string elements;
  std::map<JunitEnd, int> counts;
  double seconds = 0;
  for (const JunitTest& test : tests) {
    elements += test_element(test, banner);
    ++counts[test.end];
    seconds += test.seconds;
  }
  std::string declared;
  for (const auto& [key, value] : properties) {
    if (!value.empty()) declared += fmt::format(R"(<property name="{}" value="{}"/>)", key, as_markup(value));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
  <properties>{}</properties>
{}</testsuite>
)",
                     as_markup(name), tests.size(), counts[JunitEnd::failure], counts[JunitEnd::error],
                     counts[JunitEnd::skipped], seconds, declared, elements);
}

std::string junit_report(const Results& results, const Claims& claims) {
  std::vector<JunitTest> tests;
  tests.reserve(results.cases.size() + 1);
  for (const CaseResult& result : results.cases) tests.push_back(test_of(result, results, claims));
  tests.push_back(summary_test(results));
  return junit_suite(fmt::format("ipc-cts{}{}", results.simulated.empty() ? "" : " (SIMULATED)",
                                 results.fault.empty() ? "" : " (FAULT INJECTED)"),
                     tests, banners(results.simulated, results.fault),
                     {{"platform", platform_line(results.plan.platform)},
                      {"seed", std::to_string(results.plan.seed)},
                      {"simulated", results.simulated},
                      {"fault", results.fault},
                      {"preload", results.plan.preload},
                      {"launcher", shell_line(results.plan.launcher)}});
}

}  // namespace cts
