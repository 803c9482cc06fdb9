#include "system/commands.hpp"

namespace cts {
namespace {

class Sharing : public Runs {
 protected:
  // Gives the unpacked folder.
  std::string share(const std::string& results) {
    fs::remove(at("out.tar.gz"));
    fs::remove_all(at("ipc-cts-shared"));
    EXPECT_TRUE(ends(ipc_cts({"share", results, "--out", at("out.tar.gz")}), 0, "Wrote"));
    EXPECT_TRUE(ends(execute({"tar", "-xzf", at("out.tar.gz"), "-C", at("")}), 0));
    return at("ipc-cts-shared");
  }

  // With the archive's own headers.
  std::string every_byte() { return execute({"gzip", "-dc", at("out.tar.gz")}).text; }

  static void expect_alike(const std::string& results, const std::string& shared) {
    const Ran judged = ipc_cts({"judge", results});
    const std::string coverage = "GPUs tested";
    const std::string tally = judged.text.substr(judged.text.rfind(coverage));
    EXPECT_TRUE(ends(ipc_cts({"judge", shared}), judged.code, tally.substr(0, tally.find('\n'))));
    const Ran recorded = ipc_cts({"record", results});
    EXPECT_TRUE(ends(recorded, 0, "[outcomes]"));
    const std::string anonymous =
        replaced(replaced(recorded.text, "libsecret-layer", "layer-1"), "secret-machine", "machine");
    EXPECT_EQ(ipc_cts({"record", shared}).text, anonymous);
    EXPECT_TRUE(ends(ipc_cts({"compare", results, shared}), 0));
  }
};

TEST_F(Sharing, NothingIdentifyingIsLeftAndTheVerdictIsTheSame) {
  const std::string layer = at("secret-user/libsecret-layer.so");
  const std::string file = put("secret-user/secret-file.toml",
                               "format = 1 # secret-comment\n[match]\nsimulated = 'secret-machine.toml'\n"
                               "[platform]\nlayers = ['libsecret-layer.so']\n[outcomes]\n"
                               "'memory.open_twice/third_close' = { observed = 'x', reason = 'secret-reason' }\n");
  fs::copy(real_root + "/tests/libtroubles.so", layer);
  fs::copy(SOURCE_ROOT "/fixtures/machines/pxb-4-acs.toml", at("secret-machine.toml"));
  const std::string driver = at("secret-user/libcuda.so.595.45.04");
  fs::copy(layer, driver);
  ASSERT_TRUE(ends(run({"memory.open_twice", "copy.peer_delivery", "--sim", at("secret-machine.toml"), "--expected",
                        file, "--repeat", "2", "--launcher", "env SECRET=secret-argument"},
                       {{"SLURMD_NODENAME", "secret-node.secret-site"},
                        {"LD_PRELOAD", layer + ":" + driver},
                        {"TEST_TROUBLE", "none"}}),
                   1));
  const std::string uuid = results()["platform"]["gpus"][1]["uuid"];
  edit_json_file(folder() + "/plan.json", [](Json& plan) {
    plan["platform"]["host"]["kernel"] = "6.1.0-secret-build";
    plan["platform"]["lacks"]["fabric"] = "cannot open /home/secret-user/x on secret-node";
    plan["kernel_log"] = {{"boot", "secret-boot"}};
    plan["added_later"] = "secret-field";
  });
  edit_json_file(folder() + "/readings.json", [](Json& readings) {
    readings["kernel_events"] = {{{"kind", "xid"}, {"gpu", 1}, {"xid", 31}, {"line", "Xid 31, name=secret-job"}}};
  });
  edit_file(folder() + "/journals/memory.open_twice-2.jsonl", R"("kind":"check")",
            R"("kind":"check","detail":"secret-node has )" + uuid + R"( in /secret-folder")");
  write_file(folder() + "/logs/memory.open_twice.log", "secret-output");
  write_file(folder() + "/secret-notes", "secret-notes");

  const std::string shared = share(folder());
  const std::string bytes = every_byte();
  for (const char* kept : {"layer-1.so", "libcuda.so.595.45.04"}) EXPECT_TRUE(has(bytes, kept));
  for (const std::string& part : {std::string{"secret"}, uuid.substr(4), at(""), real_root, std::string{"root"}})
    EXPECT_EQ(bytes.find(part), std::string::npos) << part;
  expect_alike(folder(), shared);
  const Ran judged = ipc_cts({"judge", shared, "--verbose"});
  EXPECT_FALSE(has(judged.text, "not under the layer"));
  for (const char* part : {"ACS", "Xid 31", "changed memory.open_twice/third_close"})
    EXPECT_TRUE(ends(judged, 1, part));
}

TEST_F(Sharing, ARealRunOfTheFirstReleaseLosesNothing) {
  const std::string stored = SOURCE_ROOT "/tests/data/h100-format-1";
  expect_alike(stored, share(stored));
}

TEST_F(Sharing, NeverReplacesAFile) {
  const std::string taken = put("taken.tar.gz", "ours");
  EXPECT_TRUE(ends(ipc_cts({"share", SOURCE_ROOT "/tests/data/h100-format-1", "--out", taken}), 2, "already exists"));
  EXPECT_EQ(read_text(taken, mebibyte), "ours");
  EXPECT_TRUE(ends(ipc_cts({"share", at(""), "--out", at("new.tar.gz")}), 2, "not a results folder"));
  EXPECT_FALSE(fs::exists(at("new.tar.gz")));
}

}  // namespace
}  // namespace cts
