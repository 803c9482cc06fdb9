// The example project, built against an installed tree. One test has all the parts, because they share that build.
#include "system/commands.hpp"

namespace cts {
namespace {

const std::string second_library = R"(
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
ipc_cts_add_cases(more throws.cpp)
add_test(NAME summary COMMAND true)
)";

const std::string throwing_case = R"(// It throws.
#include <stdexcept>
#include "kit/memory.hpp"
void worker(cts::Rank&) { throw std::runtime_error{"thrown by the case"}; }
const cts::Case declaration{{.id = "more.throws", .profile = cts::Profile::full, .roles = {{"worker", worker}}}};
)";

class SlowOwnCases : public WithScratch {
 protected:
  Ran suite(Words words, Environment variables = {}) {
    words.insert(words.begin(), at("the suite/bin/ipc-cts"));
    return execute(words, with_machine(std::move(variables)));
  }

  Ran ctest(Words words, Environment variables = {}) {
    words.insert(words.begin(), {"ctest", "--test-dir", at("a layer/build"), "--output-on-failure"});
    return execute(words, with_machine(std::move(variables)));
  }

  // A copy of the library, with another text in its description.
  std::string altered(const std::string& from, const std::string& to) {
    return put("altered.so", replaced(read_bytes(library_, 64 * mebibyte), from, to));
  }

  void build_by_its_recipe() {
    ASSERT_TRUE(ends(execute({"cmake", "--install", real_root, "--prefix", at("first")}), 0));
    fs::rename(at("first"), at("the suite"));
    fs::copy(at("the suite/share/ipc-cts/examples/layer"), at("a layer"), fs::copy_options::recursive);
    put("a layer/CMakeLists.txt", read_text(at("a layer/CMakeLists.txt"), mebibyte) + second_library);
    put("a layer/throws.cpp", throwing_case);
    const Environment found{{"PATH", at("the suite/bin:") + environment("PATH")},
                            {"CUDAToolkit_ROOT", fs::path{NVCC}.parent_path().parent_path()}};
    ASSERT_TRUE(ends(execute({"cmake", "-S", at("a layer"), "-B", at("a layer/build")}, found), 0));
    EXPECT_TRUE(ends(ctest({}), 8, "ipc-cts.not_built (Not Run)"));
    ASSERT_TRUE(
        ends(execute({at("a layer/ci"), "--sim", "single", "--profile", "quick"}, found), 0, "GREEN: 6 cases passed"));
    const Json results = read_stored_json(at("a layer/build/results/results.json"), 1);
    EXPECT_EQ(results["case_libraries"][0]["cases"], Json({"cap.refuses_more", "cap.largest_is_shared"}));
    ASSERT_TRUE(ends(execute({"strip", library_}), 0));
    fs::copy(at("a layer/build/libcap.so"), at("libcap.so"));
  }

  void run_by_ctest() {
    EXPECT_TRUE(ends(ctest({}, {{"LD_PRELOAD", at("libcap.so")}}), 0, "0 tests failed out of 5"));
    EXPECT_TRUE(ends(ctest({"-L", "cap"}), 8, "cap.refuses_more (Failed)"));
    EXPECT_TRUE(ends(ctest({"-R", "more.throws"}), 8, "thrown by the case"));
    EXPECT_TRUE(ends(ctest({"-R", "^summary"}), 0, "out of 1"));
    const Words at_the_suite{"ctest", "--test-dir", at("the suite"), "-L", "quick", "-E", "refuses_more"};
    EXPECT_TRUE(ends(execute(at_the_suite, with_machine({{"IPC_CTS_CASES", library_}})), 0, "out of 7"));
  }

  void list_and_break() {
    const Environment both{{"IPC_CTS_CASES", library_ + ":" + at("a layer/build/libmore.so")}};
    EXPECT_TRUE(ends(suite({"list", "cap.*", "more.*"}, both), 0, "It throws."));
    EXPECT_TRUE(ends(suite({"explain", "cap.enforced"}, both), 0, "The layer's manual"));
    EXPECT_TRUE(ends(suite({"explain", "cap.refuses_more"}, both), 0,
                     "ipc-cts run cap.refuses_more --cases " + shell_word(library_)));
    EXPECT_TRUE(ends(suite({"faults", "cap.largest_is_shared"}, both), 0, "caught      cap.largest_is_shared"));
    EXPECT_TRUE(ends(suite({"certify", "--out", at("bundle")}, both), 2, "certify takes no --cases"));
    EXPECT_TRUE(ends(suite({"certify", "--out", at("bundle"), "--cases", library_}), 2, "not expected"));
  }

  void refuse_bad_libraries() {
    const auto refusal = [&](const std::string& path) { return suite({"run", "--cases", path, "--out", at("no")}); };
    EXPECT_TRUE(ends(refusal(at("absent.so")), 2, "No such file"));
    EXPECT_TRUE(ends(refusal(at("libcap.so")), 2, "is no library of cases"));
    EXPECT_TRUE(ends(refusal(altered(R"("release":")", R"("release":"1)")), 2, "was built against ipc-cts \"1"));
    EXPECT_TRUE(ends(refusal(altered(R"("release":")", "")), 2, "is damaged"));
    EXPECT_TRUE(ends(refusal(altered("cap.refuses_more", "memory.reopen")), 2, "memory.reopen is already taken"));
    EXPECT_TRUE(ends(refusal(altered("cap.enforced", "open.maps")), 2, "claim open.maps is already taken"));
    EXPECT_TRUE(ends(refusal(altered("\"open.maps\"", "\"open.map\"")), 2, "names the claim open.map, which"));
    fs::copy(library_, at("copy.so"));
    EXPECT_TRUE(ends(refusal(library_ + ":" + at("copy.so")), 2, "already taken by " + library_));
    EXPECT_FALSE(fs::exists(at("no")));
  }

  void record_and_resume() {
    ASSERT_TRUE(ends(suite({"run", "cap.*", "--cases", library_, "--out", at("bare")}), 1, "cases/refuses_more.cpp:"));
    const std::string file = put("ours.toml", suite({"record", at("bare"), "--reason", "no layer"}).text);
    EXPECT_TRUE(ends(suite({"run", "cap.*", "--cases", library_, "--expected", file, "--out", at("excused")}), 0));
    EXPECT_TRUE(ends(suite({"run", "--expected", file}), 2, "needs a run with --cases"));
    fs::remove(at("excused/journals/cap.refuses_more.jsonl"));
    EXPECT_TRUE(ends(suite({"run", "--resume", "--out", at("excused")}), 0, "cap.refuses_more"));
    const Words with_fault{"run", "cap.*", "--cases", library_, "--fault", "reads_all_ones", "--out", at("faulty")};
    EXPECT_TRUE(ends(suite(with_fault), 1));
    write_file(library_, read_bytes(library_, 64 * mebibyte) + "rebuilt");
    EXPECT_TRUE(ends(suite({"run", "--resume", "--out", at("excused")}), 2, "a library of cases has changed"));
  }

  void judge_without_the_project() {
    fs::remove_all(at("a layer"));
    EXPECT_TRUE(ends(suite({"judge", at("bare")}), 1, "A cudaMalloc above the cap fails"));
    EXPECT_TRUE(ends(suite({"judge", at("excused")}), 0));
    EXPECT_TRUE(ends(suite({"compare", at("bare"), at("faulty")}), 1, "cap.largest_is_shared"));
    EXPECT_TRUE(ends(suite({"share", at("bare"), "--out", at("shared.tar.gz")}), 2, "the source of your cases"));
    ASSERT_TRUE(ends(suite({"report", at("bare"), "cap.refuses_more", "--out", at("report")}), 0));
    const std::string report = read_text(at("report/report.md"), mebibyte);
    EXPECT_TRUE(has(report, "// An allocation of the cap succeeds"));
    EXPECT_FALSE(has(report, at("")));
    ASSERT_TRUE(ends(suite({"report", at("faulty"), "cap.largest_is_shared", "--out", at("reproduced")}), 0));
    EXPECT_TRUE(has(read_text(at("reproduced/repro.cu"), mebibyte), "cudaIpcOpenMemHandle("));
  }

 private:
  static Environment with_machine(Environment variables) {
    variables["IPC_CTS_SIM"] = "single";
    return variables;
  }

  std::string library_ = at("a layer/build/libcap_cases.so");
};

TEST_F(SlowOwnCases, AreBuiltRunJudgedAndReportedLikeOurs) {
  ASSERT_NO_FATAL_FAILURE(build_by_its_recipe());
  run_by_ctest();
  list_and_break();
  refuse_bad_libraries();
  record_and_resume();
  judge_without_the_project();
}

}  // namespace
}  // namespace cts
