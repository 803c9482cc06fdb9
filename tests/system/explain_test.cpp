#include "features/explain/explanation.hpp"
#include "features/explain/pasted_line.hpp"
#include "system/commands.hpp"

namespace cts {
namespace {

using Explaining = WithScratch;

// A brief answer is wrapped.
Ran explained(Words words) {
  words.insert(words.begin(), "explain");
  Ran ran = ipc_cts(words);
  ran.text = fmt::format("{}", fmt::join(words_of(ran.text), " "));
  return ran;
}

// In this order.
testing::AssertionResult answers(const Words& words, const Words& parts) {
  Ran ran = explained(words);
  for (const auto& part : parts) {
    if (auto result = ends(ran, 0, part); !result) return result;
    ran.text.erase(0, ran.text.find(part));
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult explains(const std::string& name, const Words& parts) {
  const Ran ran = ipc_cts({"explain", name, "--verbose"});
  for (const auto& part : parts) {
    if (auto result = ends(ran, 0, part); !result) return result;
  }
  return testing::AssertionSuccess();
}

TEST_F(Explaining, AnErrorIsKnownByItsNameItsNumberOrItsText) {
  for (const Words& words : std::vector<Words>{{"cudaErrorDeviceUninitialized"},
                                               {"CUDA_ERROR_INVALID_CONTEXT"},
                                               {"201"},
                                               {"CUDA", "error", "201"},
                                               {"invalid", "device", "context"},
                                               {"RuntimeError: CUDA error: invalid device context\nCompile with 1"},
                                               {"main.cu:101: result == cudaSuccess failed with code 201"}}) {
    EXPECT_TRUE(
        answers(words, {"cudaErrorDeviceUninitialized (201)", "1. A process opened a handle that it had exported",
                        "Fix: Open a handle only in another process", "Measured by memory.bad_handles", "2. ",
                        "--pid=host", "ipc-cts trace"}));
  }
  EXPECT_TRUE(
      answers({"node:1:2 [0] NCCL WARN Cuda failure 217 'peer access is not supported between these two devices'"},
              {"(217)", "not peers", "From CUDA's documentation", "NCCL_CUMEM_HOST_ENABLE=0"}));
  EXPECT_TRUE(answers({"operation not permitted when stream is capturing"}, {"(900)"}));
  EXPECT_TRUE(answers({"transport/shm.cc:590 NCCL WARN Cuda failure 217"}, {"1. NCCL shares host memory"}));
  EXPECT_TRUE(answers({"Failed to bind NVLS memory: CUDA error 1 'invalid argument'"}, {"1. NCCL could not bind"}));
  EXPECT_TRUE(answers({"802"}, {"Fabric Manager", "systemctl"}));
  EXPECT_TRUE(answers({"cudaErrorInvalidPtx"}, {"knows of none"}));
}

TEST_F(Explaining, ACallLeavesOnlyItsOwnCauses) {
  for (const Words& words : std::vector<Words>{{"cudaIpcCloseMemHandle", "1"},
                                               {"cudaIpcCloseMemHandle()", "invalid argument"},
                                               {"cuIpcCloseMemHandle_v2(p) failed: CUDA_ERROR_INVALID_VALUE"}}) {
    EXPECT_TRUE(answers(words, {"1. A pointer was closed that was not open"}));
    EXPECT_FALSE(has(explained(words).text, "Rule export."));
  }
  EXPECT_TRUE(answers({"RuntimeError: pidfd_getfd: Operation not permitted"}, {"1. A seccomp filter", "SYS_PTRACE"}));
  EXPECT_TRUE(answers({"cudaNeverHeardOf", "205"}, {"No cause is known for this call", "/dev/shm"}));
}

TEST_F(Explaining, TextWithNoErrorIsRefused) {
  for (const char* number : {"12345", "-1"}) EXPECT_TRUE(ends(explained({number}), 2, " is no call, error"));
  EXPECT_TRUE(ends(explained({"cudaFree", "cudaErrorInvalidValeu"}), 2, "Did you mean: cudaErrorInvalidValue"));
  EXPECT_TRUE(ends(explained({"NCCL error in process 1 of 2"}), 2, "has no error of CUDA"));
  EXPECT_TRUE(ends(explained({std::string(100'000, 'x')}), 2, "has no error of CUDA"));
}

TEST_F(Explaining, ACallBeginsWithWhatWasMeasured) {
  EXPECT_TRUE(answers({"cudaDeviceCanAccessPeer"}, {"creates no context, so it costs no memory", "ipc-cts trace"}));
  EXPECT_TRUE(answers({"cudaIpcGetMemHandle"}, {"A known deviation", "cudaErrorInvalidValue (1)"}));
  EXPECT_FALSE(has(explained({"cudaMemPoolCreate"}).text, "A known deviation: A pool that gets"));
}

TEST_F(Explaining, WhatNoRealPlatformRecordedIsNotCalledMeasured) {
  const std::string root = editable_installation(at("suite"));
  fs::create_directory_symlink(real_root + "/share/ipc-cts/sources", root + "/share/ipc-cts/sources");
  for (const auto& file : entries_of(root + "/share/ipc-cts/expected")) {
    if (file.filename().string().starts_with("h")) fs::remove(file);
  }
  for (const char* name : {"201", "cudaDeviceCanAccessPeer"}) {
    const Ran ran = execute({root + "/bin/ipc-cts", "explain", name});
    EXPECT_TRUE(ends(ran, 0));
    EXPECT_FALSE(has(ran.text, "Measured"));
  }
}

TEST_F(Explaining, AnErrorLeadsToTheSituationsInWhichItWasSeen) {
  for (const char* name : {"cudaErrorMapBufferObjectFailed", "CUDA_ERROR_MAP_FAILED"})
    EXPECT_TRUE(explains(name, {"(205)", "H100", "/dev/shm", "another user"}));
  EXPECT_TRUE(explains("cudaErrorPeerAccessAlreadyEnabled",
                       {"No observation or failure has it", "Cases that look for it\n  peer."}));
}

TEST_F(Explaining, ACallHasItsSentencesItsRulesItsCasesAndItsDeviations) {
  const std::string sentence = Toolkit{default_toolkit()}.sentences("cudaIpcGetMemHandle").at(1);
  EXPECT_TRUE(
      explains("cudaipcgetmemhandle()", {sentence, "free.while_imported: Do not free", "memory.handle_after_reuse",
                                         "the old handle (a known deviation)", "PyTorch"}));
  EXPECT_FALSE(has(ipc_cts({"explain", "cudaIpcCloseMemHandle", "--verbose"}).text, "known deviation"));
  EXPECT_TRUE(explains("cudaGraphClone", {"No claim cites"}));
}

TEST_F(Explaining, ACaseThatNoHardwareRanIsNotSaidToPass) {
  EXPECT_TRUE(
      explains("memory.open_twice/third_close", {"third_close: cudaErrorInvalidValue", "No failure is recorded"}));
  for (const char* id : {"peer.lazy_scope", "context.hidden_gpus_untouched", "peer.lazy_kernel_load"}) {
    const Ran ran = ipc_cts({"explain", id});
    EXPECT_TRUE(ends(ran, 0, "Not recorded: it"));
    EXPECT_FALSE(has(ran.text, "No failure"));
  }
}

TEST_F(Explaining, AClaimAndAClient) {
  EXPECT_TRUE(explains("export.unique", {"cudaIpcGetMemHandle: ", "memory.handle_after_reuse_large", "PyTorch"}));
  EXPECT_TRUE(explains("NCCL", {"NCCL_P2P_DISABLE", "doctor --for nccl", "Not recorded there"}));
}

TEST_F(Explaining, ARuleSaysWhetherTheDocumentationForbidsOrIsSilent) {
  EXPECT_TRUE(
      explains("free.while_imported", {"(rule)", "Do not free exported memory", "Kind: forbidden", "cudaFree"}));
  EXPECT_TRUE(explains("pool.trim_import", {"Kind: undocumented"}));
  EXPECT_TRUE(explains("cudaMemPoolTrimTo", {"pool.trim_import (undocumented): "}));
}

TEST_F(Explaining, ANearMissGetsSuggestions) {
  for (const auto& [name, meant] : {std::pair{"cudaIpcOpenMemHandel", "cudaIpcOpenMemHandle"},
                                    {"MapBufferObject", "cudaErrorMapBufferObjectFailed"},
                                    {"cuIpcOpenMemHandle_v2", "cuIpcOpenMemHandle"},
                                    {"torch", "pytorch"}})
    EXPECT_TRUE(ends(ipc_cts({"explain", name}), 2, std::string{"Did you mean: "} + meant));
  for (const char* name : {"zzzzzz", "(", " "}) EXPECT_TRUE(ends(ipc_cts({"explain", name}), 2, "`ipc-cts list`"));
  EXPECT_TRUE(ends(ipc_cts({"explain", "nccl", "--toolkit", at("")}), 2, "no CUDA toolkit"));
}

// In this process, since there are hundreds, and as on a node with no toolkit.
TEST_F(Explaining, EveryAnswerFitsOneScreenWithNoToolkit) {
  const Knowledge known{Installation{{}, real_root}, std::nullopt};
  EXPECT_EQ(known.explanations.unsupported, Words{});
  const auto expect_short = [&](const Subject& subject, const std::string& call) {
    testing::internal::CaptureStdout();
    print_explanation(known.subjects_named(subject.name), {call}, known, AnswerLength::brief);
    const std::string text = testing::internal::GetCapturedStdout();
    EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
    for (const auto& line : split(text, '\n')) EXPECT_LE(line.size(), 120U) << text;
    EXPECT_TRUE(subject.topic > Topic::error || has(text, "ipc-cts trace")) << text;
  };
  EXPECT_GT(known.subjects.size(), 500U);
  for (const Subject& subject : known.subjects) expect_short(subject, "");
  for (const ErrorCause& cause : known.explanations.causes) {
    for (const ErrorEvidence& one : cause.evidence)
      expect_short({Topic::error, known.error_numbered(one.error)->names.front()}, one.call);
  }
  const CudaError* pasted = error_in("CUDA error: mapping of buffer object failed", known);
  ASSERT_NE(pasted, nullptr);
  EXPECT_EQ(pasted->names, (Words{"cudaErrorMapBufferObjectFailed", "CUDA_ERROR_MAP_FAILED"}));
}

TEST_F(Explaining, EveryCallWithARuleIsDeclaredByTheToolkit) {
  const Toolkit toolkit{default_toolkit()};
  const Claims claims = read_claims(SOURCE_ROOT "/conformance/claims");
  EXPECT_GT(claims.rules.size(), 30U);
  for (const auto& [id, rule] : claims.rules) {
    for (const auto& function : rule.calls) EXPECT_FALSE(toolkit.sentences(function).empty()) << function;
  }
}

}  // namespace
}  // namespace cts
