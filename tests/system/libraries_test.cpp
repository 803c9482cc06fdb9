// Which driver and which layers served a run. A harmless preload stands in for each.
#include "system/commands.hpp"

namespace cts {
namespace {

class Libraries : public Runs {
 protected:
  std::string library(const std::string& name, const std::string& appended = "") {
    return put(name, read_bytes(real_root + "/tests/libtroubles.so", 64 * mebibyte) + appended);
  }

  Ran run_with(const std::string& preload, Words more = {}) {
    more.insert(more.end(), {"memory.reopen", "--sim", "single"});
    return run(more, {{"LD_PRELOAD", preload}, {"TEST_TROUBLE", "none"}});
  }

  // The first release's stored run, as if on an H200 with these versions.
  std::string stored_run(const std::string& user_driver, const std::string& kernel_module) {
    std::string copy = at(user_driver + "-" + kernel_module);
    fs::copy(SOURCE_ROOT "/tests/data/h100-format-1", copy, fs::copy_options::recursive);
    edit_json_file(copy + "/plan.json", [&](Json& plan) {
      plan["platform"]["gpus"][0]["name"] = "NVIDIA H200";
      plan["platform"]["user_driver"] = user_driver;
      plan["platform"]["driver"] = kernel_module;
    });
    return copy;
  }
};

TEST_F(Libraries, TheUserModeDriverIsKnownByItsNameOrElseByItsContents) {
  fs::create_symlink(library("named/libcuda.so.595.45.04"), at("named/libcuda.so.1"));
  EXPECT_TRUE(ends(run_with(at("named/libcuda.so.1")), 0, "driver 595.45.04 (CUDA 13"));
  EXPECT_EQ(results()["platform"]["user_driver"], "595.45.04");
  EXPECT_EQ(results()["cases"][0]["libcuda"], at("named/libcuda.so.595.45.04"));
  EXPECT_EQ(results()["layers"], Json::array());

  const std::string shim = library("shim/libcuda.so");
  const std::string copy = library("copy/libcuda.so.1", "libnvidia-pkcs11.so.590.48.01");
  EXPECT_TRUE(ends(run_with(shim + ":" + copy), 0, " on kernel module "));
  EXPECT_EQ(results()["platform"]["user_driver"], "590.48.01");
  EXPECT_EQ(results()["cases"][0]["libcuda"], copy);
  EXPECT_EQ(results()["cases"][0]["layers"], Json({shim}));
}

TEST_F(Libraries, ALayerThatOnlyTheRanksHaveIsStillSeen) {
  const std::string layer = library("liblayer.so");
  const std::string script = put("wrap", R"([ "$2" != play ] || LD_PRELOAD=)" + layer + R"(:$LD_PRELOAD; exec "$@")");
  EXPECT_TRUE(ends(run_with("", {"--launcher", "sh " + script}), 0, "Some ranks also had the layer " + layer));
  EXPECT_EQ(results()["layers"], Json({layer}));
}

TEST_F(Libraries, APreloadThatHidesItselfIsStillSeen) {
  const std::string layer = library("liblayer.so");
  EXPECT_TRUE(
      ends(run({"memory.reopen", "--sim", "single"}, {{"LD_PRELOAD", layer}, {"TEST_TROUBLE", "hides_itself"}}), 0));
  EXPECT_EQ(results()["cases"][0]["layers"], Json({layer}));
}

TEST_F(Libraries, ARankWithAnotherDriverThanTheProbeStopsTheRun) {
  const std::string driver = library("libcuda.so.595.45.04");
  const std::string script = put("wrap", R"([ "$2" != play ] || LD_PRELOAD=)" + driver + R"(:$LD_PRELOAD; exec "$@")");
  EXPECT_TRUE(ends(run_with("", {"--launcher", "sh " + script}), 2, "loaded the driver " + driver));
}

TEST_F(Libraries, ASystemWidePreloadIsNamed) {
  if (execute({"unshare", "-rm", "true"}).code != 0) GTEST_SKIP() << "no mount namespace can be made here";
  const std::string layer = library("libsystem-layer.so");
  put("etc/ld.so.preload", "# ours\n" + layer + "\n");
  const Ran ran = execute({"unshare", "-rm", "sh", "-c", R"(mount --bind "$0" /etc && exec "$@")", at("etc"),
                           real_root + "/bin/ipc-cts", "run", "memory.reopen", "--sim", "single", "--out", at("out")},
                          {{"TEST_TROUBLE", "none"}});
  EXPECT_TRUE(ends(ran, 0, "Layers: " + layer));
  EXPECT_TRUE(has(ran.text, "not tested: " + layer));
  EXPECT_EQ(read_stored_json(at("out/results.json"), 1)["cases"][0]["layers"], Json({layer}));
}

TEST_F(Libraries, ALayerThatSeesNoCallOfTheSimulatorIsSaidToBeUntested) {
  const std::string first = library("libfirst.so");
  const std::string second = library("libsecond.so");
  const std::string of_driver = real_root + "/tests/libdriver_hook.so";
  const Ran ran = run_with(joined({first, of_driver, second}, ":"));
  EXPECT_TRUE(ends(ran, 0, "passed. Bypassed by the simulator, and not tested: " + of_driver + ".\n"));
  EXPECT_EQ(results()["bypassed_layers"], Json({of_driver}));
  EXPECT_TRUE(ends(ipc_cts({"record", folder()}), 0, R"(layers = ["libfirst.so", "libsecond.so"])"));
}

TEST_F(Libraries, AFileRequiresTheLayerAndTheLauncherThatItWasRecordedUnder) {
  const Words launched{"--launcher", "env"};
  ASSERT_TRUE(ends(run_with(library("liblayer.so.1"), launched), 0));
  const std::string file = put("ours.toml", ipc_cts({"record", folder()}).text);
  const auto judged = [&](const std::string& preload, const Words& more) {
    run_with(preload, more);
    return ipc_cts({"judge", folder(), "--expected", file});
  };
  EXPECT_TRUE(ends(judged(library("moved/liblayer.so.2"), launched), 0));
  EXPECT_TRUE(ends(judged(at("liblayer.so.1"), {}), 1, "the run had no launcher"));
  EXPECT_TRUE(ends(judged("", launched), 1, "the run was not under the layer liblayer.so"));
  EXPECT_TRUE(ends(ipc_cts({"record", folder(), "--update", file}), 0, R"(- layers = ["liblayer.so"])"));
  EXPECT_TRUE(ends(judged("", launched), 0));
}

TEST_F(Libraries, AFileIsPickedByTheUserModeDriverAndTheKernelModule) {
  EXPECT_TRUE(ends(ipc_cts({"judge", stored_run("580.178.04", "580.178.04")}), 0, "/h200.toml\n"));
  EXPECT_TRUE(ends(ipc_cts({"judge", stored_run("595.45.04", "580.178.04")}), 0, "/h200-595-on-580.toml\n"));
  EXPECT_TRUE(ends(ipc_cts({"judge", stored_run("595.45.04", "595.45.04")}), 0, "no expected file matches"));
  EXPECT_TRUE(
      ends(ipc_cts({"judge", stored_run("580.178.04", "570.86.15")}), 0, "the kernel module is 570.86.15, not 580"));
}

TEST_F(Libraries, AnUpdateFollowsBothVersions) {
  const std::string file = put("ours.toml", ipc_cts({"record", stored_run("580.178.04", "580.178.04")}).text);
  edit_file(file, ".\nformat", ". By us.\nformat");
  const std::string mixed = stored_run("595.45.04", "580.178.04");
  EXPECT_TRUE(ends(ipc_cts({"record", mixed}), 0, "the kernel module was 580.178.04"));
  ASSERT_TRUE(ends(ipc_cts({"record", mixed, "--update", file}), 0));
  for (const char* line : {"\ndriver = \"595\"\n", "\nkernel_module = \"580\"\n"})
    EXPECT_TRUE(has(read_text(file, mebibyte), line));
  ASSERT_TRUE(ends(ipc_cts({"record", stored_run("595.45.04", "595.45.04"), "--update", file}), 0));
  EXPECT_FALSE(has(read_text(file, mebibyte), "kernel_module"));
  EXPECT_TRUE(has(read_text(file, mebibyte), "# Recorded with driver 595.45.04 and runtime 13.0. By us.\n"));
}

}  // namespace
}  // namespace cts
