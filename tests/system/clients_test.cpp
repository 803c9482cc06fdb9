#include <regex>

#include "features/certify/editions.hpp"
#include "results/report/client_wording.hpp"
#include "system/reports.hpp"

namespace cts {
namespace {

const std::string only_client = R"(format = 1
title = "Sample"
repository = "example.org/sample"
revision = "abc"

[[features]]
name = "fast path"
claims = ["open.maps"]
files = ["fast.c"]
switch = { kind = "environment", name = "SAMPLE_FAST", value = "0", file = "fast.c" }
)";

const std::string relied_on_claims = R"(format = 1
[claims."export.shares"]
kind = "relied_on"
says = "An export works."
sources = [{ project = "Sample", file = "fast.c", revision = "abc" }]

[claims."open.maps"]
kind = "relied_on"
says = "An open works."
sources = [{ project = "Sample", file = "fast.c", revision = "abc" }]
)";

// An installation with one client, in which the claims of memory.both_ways are merely relied on.
class SampleClient : public Runs {
 protected:
  SampleClient() {
    fs::remove_all(data_ / "clients");
    make_folder(data_ / "clients");
    write_file(data_ / "clients/sample.toml", only_client);
    write_file(data_ / "claims/memory.toml", relied_on_claims);
    fs::create_directory_symlink(SOURCE_ROOT "/conformance", data_ / "sources");
  }

  Ran run_with_fault(const std::string& machine) {
    return run({"memory.both_ways", "--sim", machine, "--fault", "reads_all_ones", "--verbose"}, {}, root_);
  }

  static std::string text_of(const std::string& file) { return read_text(file, 8 * mebibyte); }

  std::string root_ = editable_installation(at("suite"));
  fs::path data_ = root_ + "/share/ipc-cts";
};

TEST_F(SampleClient, AFailedNeedIsNotedAndShownWithItsSwitch) {
  fs::remove(data_ / "expected/sim-single.toml");
  const Ran ran = run_with_fault("single");
  const std::string line = "Sample, fast path: needs open.maps; avoid it with SAMPLE_FAST=0";
  EXPECT_TRUE(ends(ran, 0, line));
  EXPECT_TRUE(has(ran.text, "None of them was run here."));
  EXPECT_TRUE(
      has(ran.text, "assumed  An open works. [open.maps; not documented, but relied on by Sample's fast.c at abc]"));
  EXPECT_FALSE(has(ran.text, "promise"));
  EXPECT_TRUE(ends(execute({root_ + "/bin/ipc-cts", "judge", folder()}), 0, "What did not pass is used by Sample."));
  EXPECT_TRUE(has(text_of(folder() + "/junit.xml"), line));
  EXPECT_TRUE(has(text_of(folder() + "/report.html"), "avoid it with SAMPLE_FAST=0"));
  EXPECT_EQ(results()["cases"][0]["verdict"], "noted");
  EXPECT_EQ(results()["cases"][0]["checks"][0]["relied_on"], true);
  const Json feature = results()["affected_clients"].at(0)["features"].at(0);
  EXPECT_EQ(feature["failed_claims"], Json({"open.maps"}));
  EXPECT_EQ(feature["cases"], Json({"memory.both_ways"}));
  EXPECT_EQ(feature["switch"]["kind"], "environment");
  EXPECT_EQ(feature["switch"]["text"], "SAMPLE_FAST=0");
}

TEST_F(SampleClient, AFailedNeedIsRedAgainstAFileAndNoReportBlamesTheDocumentation) {
  EXPECT_TRUE(ends(run_with_fault("single"), 1, "Sample, fast path"));
  for (const std::string kind : {"traced", "untraced"}) {
    if (kind == "untraced") fs::remove_all(folder() + "/traces");
    ASSERT_TRUE(ends(execute({root_ + "/bin/ipc-cts", "report", folder(), "memory.both_ways", "--out", at(kind)}), 0));
    const std::string report = text_of(at(kind + "/report.md"));
    EXPECT_TRUE(has(report, "## What clients rely on"));
    EXPECT_TRUE(has(report, "=> FAILED"));
    for (const char* words : {"documentation says", "as documented", "contradiction", "CONTRADICTION"})
      EXPECT_FALSE(has(report, words));
  }
  const std::string program = text_of(at("traced/repro.cu"));
  EXPECT_TRUE(has(program, "no documentation promises it"));
  EXPECT_FALSE(has(program.substr(0, program.find("#include")), "on a contradiction"));
}

TEST_F(SampleClient, ClaimsFailsOnANeedThatIsNoClaim) {
  EXPECT_FALSE(has(execute({root_ + "/bin/ipc-cts", "claims"}).text, "sample (fast path) needs"));
  edit_file(data_ / "clients/sample.toml", "open.maps", "open.mops");
  EXPECT_TRUE(
      ends(execute({root_ + "/bin/ipc-cts", "claims"}), 1, "sample (fast path) needs open.mops, which is no claim"));
}

TEST_F(SampleClient, DoctorSaysWhetherItWasCheckedByRunning) {
  const auto doctor = [&](const std::string& format) {
    return execute({root_ + "/bin/ipc-cts", "doctor", "--sim", "single", "--timeout", "60", "--format", format,
                    "--verbose"})
        .text;
  };
  const std::string read = doctor("text");
  EXPECT_TRUE(has(read, "Checked only by reading: sample\n"));
  EXPECT_FALSE(has(read, "Checked by running"));
  EXPECT_EQ(parse_json(doctor("json"))["clients"].at(0).at("checked_by_running"), nullptr);

  edit_file(data_ / "clients/sample.toml", "[[features]]", "checked_by_running = \"1.2\"\n[[features]]");
  const std::string run = doctor("text");
  EXPECT_TRUE(has(run, "Checked by running, on one GPU: sample 1.2\n"));
  EXPECT_FALSE(has(run, "only by reading"));
  EXPECT_EQ(parse_json(doctor("json"))["clients"].at(0).at("checked_by_running"), "1.2");
}

using Clients = Runs;

TEST_F(Clients, AreAllListed) {
  EXPECT_TRUE(has(ipc_cts({"claims"}).text, "NVLink SHARP: avoid it with NCCL_NVLS_ENABLE=0"));
  const Json audit = parse_json(ipc_cts({"claims", "--json"}).text);
  Words names;
  for (const Json& client : audit["clients"]) names.push_back(client["name"]);
  EXPECT_EQ(joined(names, " "),
            "cuda-python deepep lmcache mooncake mscclpp nccl nvshmem openmpi pytorch sglang triton ucx vllm");
}

TEST_F(Clients, AKnownDeviationTakesOneLine) {
  const Ran ran = run({"memory.handle_after_reuse", "--sim", "single", "--verbose"});
  EXPECT_TRUE(ends(
      ran, 0,
      "Known deviations from export.unique touch what these clients need: LMCache, Open MPI, PyTorch, SGLang, vLLM\n"));
  EXPECT_FALSE(has(ran.text, "avoid it"));
  EXPECT_EQ(results()["affected_clients"].at(0)["features"].at(0)["known_deviations_only"], true);
}

TEST_F(Clients, ManyFeaturesFoldIntoALineForEachClient) {
  const AffectedFeature plain{{"a"}, {"one"}, {}, false};
  const AffectedFeature built{
      {.name = "b", .is_opt_in = true, .workaround = Workaround{WorkaroundKind::build_option, "B", "0"}},
      {"two"},
      {},
      false};
  const AffectedClient client{"sample", "Sample", {plain, built}};
  EXPECT_EQ(affected_client_lines({client}),
            (Words{"Sample, a: needs one; no switch is known",
                   "Sample, b: needs two; used only on request; avoid it by building with B=0"}));
  EXPECT_EQ(affected_client_lines(std::vector(9, client)),
            Words(9, "Sample: a (no switch is known); b (used only on request; avoid it by building with B=0)"));
}

TEST_F(Clients, AnEditionDecidesWhetherAReliedOnClaimMayFail) {
  Expectations expectations;
  expectations.claims.by_id = {{"assumed", {.kind = ClaimKind::relied_on, .sources = {{"Sample", "a.c", "abc"}}}}};
  Edition edition{.cases = {{.claims = {"assumed"}}}, .details = {"assumed"}};
  EXPECT_EQ(edition.frozen(expectations).claims.find("assumed").kind, ClaimKind::relied_on);
  edition.details.clear();
  EXPECT_EQ(edition.frozen(expectations).claims.find("assumed").kind, ClaimKind::integrity);
  EXPECT_FALSE(edition.frozen(expectations).claims.find("assumed").is_documented());
}

TEST_F(Clients, EachListedCapabilityNamesCasesThatCheckItsClaims) {
  const auto catalogue = read_catalogue(real_root + "/share/ipc-cts/cases.json");
  const std::regex row{R"(\| (\d+) \|[^|]+\|([^|]+)\|([^|]+)\|)"};
  const auto quoted_in = [](const std::string& cell) {
    Words names;
    const std::regex quoted{"`([^`]+)`"};
    for (std::sregex_iterator found{cell.begin(), cell.end(), quoted}; found != std::sregex_iterator{}; ++found)
      names.push_back((*found)[1]);
    return names;
  };
  int rows = 0;
  for (const auto& line : split(read_text(SOURCE_ROOT "/tests/data/client-capabilities.md", mebibyte), '\n')) {
    std::smatch cells;
    if (!std::regex_match(line, cells, row)) continue;
    EXPECT_EQ(std::stoi(cells[1]), ++rows);
    const Words claims = quoted_in(cells[2]);
    const Words ids = quoted_in(cells[3]);
    EXPECT_FALSE(claims.empty()) << line;
    std::set<std::string> checked;
    for (const auto& id : ids) {
      const CaseInfo* info = find_case(catalogue, id);
      ASSERT_NE(info, nullptr) << id;
      EXPECT_NE(std::ranges::find_first_of(info->claims, claims), info->claims.end()) << id << " in " << line;
      checked.insert(info->claims.begin(), info->claims.end());
    }
    for (const auto& claim : claims) EXPECT_TRUE(checked.contains(claim)) << claim << " in " << line;
  }
  EXPECT_EQ(rows, 52);
}

}  // namespace
}  // namespace cts
