// What a person reads of a red run.
#include "system/commands.hpp"

namespace cts {
namespace {

using PlainWords = Runs;

TEST_F(PlainWords, OneCallsErrorIsOneFinding) {
  const Ran ran = run({"memory.open_*", "memory.both_ways", "memory.reopen", "isolation.ipc_namespace", "--sim",
                       "single", "--fault", "open_refused"});
  const auto count = [&](const std::string& start) {
    const auto lines = split(ran.text, '\n');
    return std::ranges::count_if(lines, [&](const auto& line) { return line.starts_with(start); });
  };
  EXPECT_TRUE(ends(ran, 1, "    call     cudaIpcOpenMemHandle returned cudaError"));
  EXPECT_EQ(count("    call "), 1) << ran.text;
  EXPECT_EQ(count("failed "), 1) << ran.text;
}

TEST_F(PlainWords, NothingHasRegressedWithoutABaseline) {
  const Ran first = run({"memory.both_ways", "memory.open_flags", "--sim", "single", "--fault", "private_copy"});
  EXPECT_TRUE(ends(first, 1, "1 case failed as expected.\n"));
  EXPECT_FALSE(has(first.text + read_text(folder() + "/report.html", mebibyte), "regressed"));
  EXPECT_EQ(results()["cases"][0]["verdict"], "regressed");
  EXPECT_TRUE(has(read_text(folder() + "/junit.xml", mebibyte), "RED: 1 failed. The other cases: 1 known"));
}

TEST_F(PlainWords, ARedVerdictLeadsWithItsCause) {
  const std::string file = put("ours.toml", "format = 1\n[match]\ngpus = 2");
  EXPECT_TRUE(ends(run({"memory.reopen", "--sim", "single", "--expected", file}), 1,
                   "RED: the machine has less than the expected file describes.\n"));
}

TEST_F(PlainWords, LostDataIsSaidPlainlyAndStoredAsReleased) {
  run({"copy.peer_delivery", "--sim", "pxb-4"});
  const std::string healthy = folder();
  const Ran ran = run({"copy.peer_delivery", "--sim", "pxb-4-acs"});
  const Ran compared = ipc_cts({"compare", healthy, folder(), "--html", at("page.html")});
  for (const std::string& text :
       {ran.text, compared.text, read_text(at("page.html"), mebibyte), read_text(folder() + "/report.html", mebibyte),
        read_text(folder() + "/junit.xml", mebibyte)}) {
    EXPECT_TRUE(has(text, "the data never arrived"));
    EXPECT_FALSE(has(text, "untouched poison"));
  }
  EXPECT_TRUE(has(compared.text, ": passed  =>  failed: the data never arrived\n"));
  EXPECT_TRUE(has(results().dump(), "untouched poison"));
  EXPECT_FALSE(has(results().dump(), "never arrived"));
}

}  // namespace
}  // namespace cts
