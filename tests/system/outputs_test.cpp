// The HTML page, JUnit, and compare, on stored runs.
#include "system/commands.hpp"

namespace cts {
namespace {

class Outputs : public Runs {
 protected:
  [[nodiscard]] std::string output(const std::string& name) const {
    return read_text(folder() + "/" + name, 8 * mebibyte);
  }

  // By a real XML parser.
  [[nodiscard]] std::string in_junit(const std::string& path) const {
    const Ran ran = execute({"xmllint", "--xpath", "string(" + path + ")", folder() + "/junit.xml"});
    EXPECT_EQ(ran.code, 0) << ran.text;
    return trimmed(ran.text);
  }
};

TEST_F(Outputs, ThePageAndJUnitTellABrokenLink) {
  run({"copy.*_delivery", "cost.pair_bandwidth", "memory.open_flags", "peer.limit", "--sim", "pxb-4-acs"});
  const std::string page = output("report.html");
  std::size_t position = 0;
  for (const char* part :
       {"<h1>RED</h1>", "Likely cause: ACS", "SIMULATED", "<h2>Pairs", "<td class=\"bad\"><b>failed</b>",
        "<h2>Diagnosis", "ACS redirect", "<h2>Claims", "<a href=\"#copy.peer_delivery\">", "<h2>Costs",
        "access_on_bandwidth", "id=\"copy.peer_delivery\""}) {
    position = page.find(part, position);
    ASSERT_NE(position, std::string::npos) << part;
  }
  EXPECT_TRUE(has(page, "<h1>RED</h1>\n<p><b>3 cases failed between GPUs 0 and 1: the data never arrived.</b>"));
  for (const char* part : {"<script", "src=", "href=\"http", "url("}) EXPECT_FALSE(has(page, part));
  EXPECT_EQ(
      in_junit("concat(/*/@tests, ' ', /*/@failures, ' ', /*/@skipped, ' ', count(//testcase), ' ', count(//failure))"),
      "6 4 1 6 4");
  for (const char* part :
       {"SIMULATED", "promise", "wanted   every byte right", "seen     the data never arrived", "1->0/store"}) {
    EXPECT_TRUE(has(in_junit("//testcase[@name='copy.ipc_delivery']/failure"), part));
  }
  EXPECT_TRUE(has(in_junit("//testcase[@name='summary']/failure"), "Likely cause: ACS"));
}

TEST_F(Outputs, JUnitIsRedWhenOnlyThePlatformIs) {
  EXPECT_EQ(run({"memory.both_ways", "--sim", "pxb-4"}, {{"CUDA_VISIBLE_DEVICES", "0,1"}}).code, 1);
  EXPECT_TRUE(has(in_junit("//failure"), "2 GPUs visible, not 4"));
}

TEST_F(Outputs, NamesPathsAndLogsStayText) {
  const std::string odd = "<i>\"&'*x*|";
  run({"harness.prints", "--sim", put(odd + ".toml", "format = 1\nlinks = [\"X\"]\n")}, {{"SLURMD_NODENAME", odd}},
      harness_root);
  EXPECT_FALSE(has(output("report.html"), "<i>"));
  EXPECT_TRUE(has(output("report.html"), "<p>&lt;i&gt;&quot;&amp;&#39;*x*|, "));
  EXPECT_TRUE(has(output("report.html"), "&lt;/pre&gt;&lt;i&gt;"));
  EXPECT_EQ(in_junit("//property[@name='simulated']/@value"), odd + ".toml");
  EXPECT_EQ(in_junit("//testcase[1]/system-out"), "</pre><i>]]>?\xEF\xBF\xBD");

  run({"event.no_timing", "--sim", "single"});
  write_file(folder() + "/plan.json", replaced(output("plan.json"), "Simulated GPU", R"(<i>|*x*\n#error \\)"));
  ASSERT_TRUE(ends(ipc_cts({"report", folder(), "event.no_timing", "--out", at("bug")}), 0));
  EXPECT_TRUE(has(read_text(at("bug/report.md"), mebibyte), R"(| GPU 0 | \<i>\|\*x\* \#error \\, compute)"));
  EXPECT_FALSE(has(read_text(at("bug/repro.cu"), mebibyte), "\n#error"));
}

TEST_F(Outputs, ResultsKeepEveryCheckOfEveryRepeat) {
  ASSERT_TRUE(ends(run({"copy.ipc_delivery", "--sim", "no-peer-2", "--repeat", "3"}), 0, "GREEN: 3 cases passed"));
  const Json cases = results()["cases"];
  EXPECT_GT(cases[0]["checks"].size(), 2U);
  EXPECT_EQ(cases[2]["checks"], cases[0]["checks"]);
}

TEST_F(Outputs, RunsThatShareFewCasesAreNotTheSame) {
  const auto compared = [&](const Words& one, const Words& other, const Environment& variables = {}) {
    run(one, variables);
    const std::string first = folder();
    run(other, variables);
    return ipc_cts({"compare", first, folder()});
  };
  const Words some{"memory.open_twice", "memory.reopen", "memory.repeated_export", "vmm.both_ways", "--sim", "single"};
  EXPECT_TRUE(ends(compared(some, some), 0, "THE SAME: 2 runs alike in 4 of 4 cases"));
  EXPECT_TRUE(
      ends(compared(some, {"memory.reopen", "--sim", "single"}), 2, "INCOMPLETE: 2 runs alike in only 1 of 4 cases"));
  EXPECT_TRUE(ends(compared(some, some, with_trouble("open_meets_a_shortage")), 2, "only 1 of 4 cases"));
  const Words unsupported{"peer.lazy_scope", "--sim", "single"};
  EXPECT_TRUE(ends(compared(unsupported, unsupported), 2, "INCOMPLETE"));
}

TEST_F(Outputs, CompareShowsWhatChangedAndWhoIsOddOrSilent) {
  Words folders;
  for (const char* machine : {"pxb-4", "pxb-4,lazy_scope=device", "pxb-4", "pxb-4-acs"}) {
    run({"peer.lazy_scope", "copy.peer_delivery", "--sim", machine},
        {{"SLURMD_NODENAME", "n" + std::to_string(folders.size())}});
    folders.push_back(folder());
  }
  EXPECT_TRUE(ends(ipc_cts({"compare", folders[0], folders[2]}), 0, "THE SAME"));
  EXPECT_TRUE(ends(ipc_cts({"compare", folders[0], folders[1]}), 1, "observed: allocation  =>  observed: device"));
  const Ran fleet = ipc_cts({"compare", folders[3], folders[0], folders[2], at("gone")});
  EXPECT_TRUE(ends(fleet, 1, "Odd (1 run): " + folders[3] + " on n3"));
  for (const char* part : {"Likely cause: ACS", "No results from", "SIMULATED", "GPUs below ACS redirect"})
    EXPECT_TRUE(has(fleet.text, part));
  EXPECT_TRUE(ends(ipc_cts({"compare", folders[0], at("gone")}), 2, "INCOMPLETE"));
  EXPECT_TRUE(ends(ipc_cts({"compare", folders[0]}), 2, "at least two"));
  EXPECT_EQ(
      parse_json(ipc_cts({"compare", "--json", folders[0], folders[3]}).text)["groups"][1]["differences"][0]["here"],
      "fail untouched poison");
}

}  // namespace
}  // namespace cts
