// Two halves, started apart, on the simulator.
#include <sys/socket.h>
#include <sys/un.h>

#include "base/sockets.hpp"
#include "runner/isolation.hpp"
#include "system/commands.hpp"

namespace cts {
namespace {

class Pairing : public WithScratch {
 protected:
  void SetUp() override { make_folder(at("shared")); }

  [[nodiscard]] Command half(const std::string& side, Words wrapper = {}, const Words& options = {"--sim", "single"},
                             const std::string& root = real_root) const {
    wrapper.insert(wrapper.end(), {root + "/bin/ipc-cts", "pair", side, "--dir", at("shared")});
    wrapper.insert(wrapper.end(), options.begin(), options.end());
    return {wrapper};
  }

  // A container's namespaces, and then a script that ends by running the half.
  static Words contained(const std::string& script = "") {
    Words words{
        "unshare", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", script + "\nexec \"$@\"",
        "sh"};
    if (geteuid() != 0) words.insert(words.begin() + 1, "--map-root-user");
    return words;
  }

  // Both halves must print the same and exit alike.
  Ran agreed(const Command& first, const Command& second) {
    Background one{first};
    EXPECT_TRUE(comes_true([&] { return !entries_of(at("shared")).empty(); }));
    Background other{second};
    Ran ran = one.finish();
    const Ran echo = other.finish();
    EXPECT_EQ(ran.text, echo.text);
    EXPECT_EQ(ran.code, echo.code);
    return ran;
  }

  // Stands in for an export half, as far as having a socket goes.
  Descriptor listen_as_exporter() {
    make_folder(at("shared/ipc-cts-export-mock"));
    Descriptor listener{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
    sockaddr_un address{AF_UNIX, {}};
    fs::remove(at("shared/ipc-cts-export-mock/socket"));
    at("shared/ipc-cts-export-mock/socket").copy(address.sun_path, sizeof address.sun_path - 1);
    EXPECT_EQ(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    listen(listener.get(), 1);
    return listener;
  }

  // Gives the import half's own greeting back as the exporter's, changed by `edit`, and then says `lines`.
  Ran against_mock(const std::function<void(Json&)>& edit, const Words& lines,
                   const std::vector<int>& descriptors = {}) {
    const Descriptor listener = listen_as_exporter();
    Background importer{half("import")};
    EXPECT_TRUE(comes_true([&] { return wait_readable({listener.get()}, 0); }));
    const Descriptor connection{accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)};
    EXPECT_TRUE(comes_true([&] { return wait_readable({connection.get()}, 0); }));
    Json greeting = parse_json(receive_parcel(connection.get(), 0)->text);
    greeting["side"] = "export";
    greeting["timeout"] = 0.1;
    edit(greeting);
    send_parcel(connection.get(), to_line(greeting));
    for (const auto& line : lines) send_parcel(connection.get(), line, descriptors);
    return importer.finish();
  }
};

using SlowPairing = Pairing;

class Containers : public Pairing {
  void SetUp() override {
    Pairing::SetUp();
    const std::string obstacle = obstacle_to(Isolation::pid);
    if (!obstacle.empty()) GTEST_SKIP() << obstacle;
  }
};

const std::string all_work = "GREEN: memory works, events work, pools work, VMM works";

TEST_F(Pairing, WorksInEitherOrderAndLeavesNothing) {
  EXPECT_TRUE(ends(agreed(half("export"), half("import")), 0, all_work));
  EXPECT_TRUE(entries_of(at("shared")).empty());
  const Words as_json{"--sim", "laptop", "--json"};
  const Json result = parse_json(agreed(half("import", {}, as_json), half("export", {}, as_json)).text);
  EXPECT_EQ(result["sharing"]["events"]["cases"], Json({"event.query", "event.stream_wait"}));
  EXPECT_EQ(result["sharing"]["pools"]["result"], "unsupported");
  EXPECT_EQ(result["simulated"], true);
  EXPECT_EQ(result["advice"], Json::array());
}

// One of the two has already run many more processes than the other.
TEST_F(Containers, WithProcessNumbersOfTheirOwnFailAsTheirFirstProcessesWould) {
  const std::string busy = "for _ in $(seq 300); do /bin/true; done";
  for (const auto& [exporter, importer] : {std::pair{busy, std::string{}}, {"", busy}}) {
    const Ran ran = agreed(half("export", contained(exporter)), half("import", contained(importer)));
    EXPECT_TRUE(ends(ran, 1, "RED: memory fails, events fail, pools work, VMM works"));
    for (const char* part : {"with equal process numbers: cudaErrorDeviceUninitialized",
                             "Likely cause: the halves have separate PID namespaces", "--pid=container:"})
      EXPECT_TRUE(has(ran.text, part));
    EXPECT_FALSE(has(ran.text, "not established"));
  }
}

TEST_F(Containers, WhoseNumbersCannotBeMadeEqualAreNotGreen) {
  const Words forking{"--sim", "single", "--launcher", "sh " + put("wrap", R"("$@"; exit)")};
  EXPECT_TRUE(
      ends(agreed(half("export", contained()), half("import", contained(), forking)), 2, "with equal process numbers"));
}

TEST_F(Containers, APrivateShmBreaksEventsAlone) {
  Words wrapper = contained("mount -t tmpfs shm /dev/shm");
  std::erase(wrapper, "--pid");
  std::ranges::replace(wrapper, std::string{"--mount-proc"}, std::string{"--mount"});
  const Ran ran = agreed(half("export"), half("import", wrapper));
  EXPECT_TRUE(ends(ran, 1, "RED: memory works, events fail, pools work, VMM works"));
  for (const char* part : {"cudaErrorMapBufferObjectFailed", "Likely cause: the halves do not share /dev/shm",
                           "--ipc=container:", "emptyDir"}) {
    EXPECT_TRUE(has(ran.text, part));
  }
  EXPECT_FALSE(has(ran.text, "not established"));
}

TEST_F(Containers, AnotherNamespacesProcIsNamed) {
  Words wrapper = contained();
  std::erase(wrapper, "--mount-proc");
  const Ran ran = agreed(half("export"), half("import", wrapper));
  EXPECT_TRUE(ends(ran, 2, "the import half cannot use a GPU"));
  EXPECT_TRUE(has(ran.text, "/proc is that of another PID namespace"));
}

TEST_F(Containers, AReadOnlyFolderIsNamed) {
  const Words wrapper = contained("mount -t tmpfs -o ro none " + shell_word(at("shared")));
  EXPECT_TRUE(ends(Background{half("export", wrapper)}.finish(), 2, "shared cannot carry the meeting"));
}

TEST_F(Pairing, FindsTheCommonGpuOrSaysThatThereIsNone) {
  const auto on = [&](const char* side, const char* gpus) {
    return half(side, {"env", std::string{"CUDA_VISIBLE_DEVICES="} + gpus}, {"--sim", "no-peer-2"});
  };
  EXPECT_TRUE(ends(agreed(on("export", "0,1"), on("import", "1")), 0, "Both halves used GPU-81"));
  const Ran apart = agreed(on("export", "0"), on("import", "1"));
  for (const char* remedy : {"--gpus device=GPU-80", "--gpu-bind=none"}) EXPECT_TRUE(ends(apart, 1, remedy));
  Background exporter{on("export", "0")};
  for (const Ran& ran : {Background{on("import", "")}.finish(), exporter.finish()}) {
    EXPECT_TRUE(ends(ran, 2, "the import half cannot use a GPU: no CUDA device"));
  }
}

TEST_F(Pairing, EachHalfStartsItsRanksThroughItsOwnLauncher) {
  const std::string launcher = put("wrap", R"(echo "$2" >>"$0.log"; "$@"; exit)");
  const Ran ran = agreed(half("export"), half("import", {}, {"--sim", "single", "--launcher", "sh " + launcher}));
  for (const std::string& part : {all_work, launcher}) EXPECT_TRUE(ends(ran, 0, part));
  EXPECT_TRUE(has(read_text(launcher + ".log", mebibyte), "play"));
}

TEST_F(Pairing, ChecksDataAndOrderAndBlamesNoSettingForThem) {
  const auto with_fault = [&](const char* side, const std::string& fault) {
    return half(side, {"env", "LD_PRELOAD=" + real_root + "/lib/ipc-cts/fixtures/libipc-cts-faults.so",
                       "IPC_CTS_ACTIVE_FAULT=" + fault});
  };
  for (const auto& [fault, gist] : {std::pair{"private_copy", "memory fails, events work, pools work, VMM works"},
                                    {"wait_ignored", "memory works, events fail, pools work, VMM works"},
                                    {"pool_writes_dropped", "memory works, events work, pools fail, VMM works"},
                                    {"vmm_writes_dropped", "memory works, events work, pools work, VMM fails"}}) {
    const Ran ran = agreed(with_fault("export", fault), with_fault("import", fault));
    EXPECT_TRUE(ends(ran, 1, gist));
    EXPECT_TRUE(has(ran.text, "Likely cause: not established"));
    EXPECT_TRUE(has(ran.text, "FAULT INJECTED"));
  }
}

TEST_F(Pairing, AHalfThatNeverComesIsNotConfusedWithAnEarlierOnesFiles) {
  listen_as_exporter();
  put("shared/ipc-cts-export-mock/heartbeat", "7");
  const Ran alone = Background{half("import", {}, {"--sim", "single", "--timeout", "0.5"})}.finish();
  EXPECT_TRUE(ends(alone, 2, "the export half did not come"));
  EXPECT_TRUE(has(alone.text, "from an earlier attempt"));
  EXPECT_TRUE(ends(agreed(half("import"), half("export")), 0, all_work));
}

TEST_F(Pairing, TwoOfOneSideAndTwoVersionsAreTold) {
  const Command exporter = half("export", {}, {"--sim", "single", "--timeout", "2"});
  Background twin{exporter};
  EXPECT_TRUE(ends(Background{exporter}.finish(), 2, "Another export half is waiting"));
  twin.finish();
  Background other{half("export", {}, {"--sim", "single"}, harness_root)};
  for (const Ran& ran : {Background{half("import")}.finish(), other.finish()})
    EXPECT_TRUE(ends(ran, 2, "half is another version"));
}

TEST_F(Pairing, AFolderThatCarriesFilesButNoSocketIsNamed) {
  Background importer{half("import")};
  int beats = 0;
  comes_true([&] { return put("shared/ipc-cts-export-far/heartbeat", std::to_string(++beats)), importer.has_ended(); });
  EXPECT_TRUE(ends(importer.finish(), 2, "is not really shared: it shows the export half's files"));
}

TEST_F(Pairing, FollowsNoLinkToASocket) {
  const Descriptor listener = listen_as_exporter();
  fs::rename(at("shared/ipc-cts-export-mock"), at("elsewhere"));
  fs::create_directory_symlink(at("elsewhere"), at("shared/ipc-cts-export-one"));
  make_folder(at("shared/ipc-cts-export-two"));
  fs::create_symlink(at("elsewhere/socket"), at("shared/ipc-cts-export-two/socket"));
  EXPECT_TRUE(
      ends(Background{half("import", {}, {"--sim", "single", "--timeout", "0.3"})}.finish(), 2, "did not come"));
  EXPECT_FALSE(wait_readable({listener.get()}, 0));
}

TEST_F(SlowPairing, AHalfThatDiesOrStopsIsNamed) {
  // The fault holds both ranks in the second case of events, so that the signal comes in the middle of it.
  const Words hanging{"env", "LD_PRELOAD=" + real_root + "/lib/ipc-cts/fixtures/libipc-cts-faults.so",
                      "IPC_CTS_ACTIVE_FAULT=wait_never_returns"};
  for (const auto& [victim, number] :
       {std::pair{"export", SIGKILL}, {"import", SIGKILL}, {"export", SIGSTOP}, {"import", SIGSTOP}}) {
    const Words options{"--sim", "single", "--timeout", "2"};
    Background doomed{half(victim, hanging, options)};
    Background survivor{half(victim == std::string{"export"} ? "import" : "export", hanging, options)};
    ASSERT_TRUE(comes_true([&] {
      const auto ranks = children_of(doomed.pid());
      return std::ranges::any_of(ranks, [](pid_t pid) {
        return has(try_read(fmt::format("/proc/{}/environ", pid)).value_or(""), "=event.stream_wait");
      });
    }));
    kill(doomed.pid(), number);
    EXPECT_TRUE(ends(survivor.finish(), 2,
                     fmt::format("the {} half {}", victim, number == SIGKILL ? "went away" : "stopped answering")));
  }
}

TEST_F(Pairing, ChecksWhatTheOtherHalfSays) {
  const auto as_is = [](Json& /*greeting*/) {};
  EXPECT_TRUE(ends(against_mock([](Json& greeting) { greeting = 7; }, {}), 2, "makes no sense"));
  EXPECT_TRUE(ends(against_mock([](Json& greeting) { greeting["surroundings"]["gpus"] = Json::array(); }, {}), 2,
                   "makes no sense"));
  EXPECT_TRUE(ends(against_mock(as_is, {"{"}), 2, "sent a message that makes no sense"));
  EXPECT_TRUE(ends(against_mock(as_is, {R"({"say":"kill"})"}), 2, "spoke out of turn"));
  EXPECT_TRUE(
      ends(against_mock(as_is, {R"({"say":"start","text":"vmm.write_to_read_only"})"}), 2, "asked for another case"));
  EXPECT_TRUE(ends(against_mock(as_is, {R"({"say":"start","text":"memory.both_ways"})"}, {0, 1, 2}), 2,
                   "not those of a launch"));
  EXPECT_TRUE(
      ends(against_mock(as_is, {R"({"say":"record","record":{"kind":"end"}})"}), 2, "sent a journal that is not of"));
}

}  // namespace
}  // namespace cts
