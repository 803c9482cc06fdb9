#include "model/topology.hpp"

#include <random>

#include "base/text.hpp"
#include "unit/samples.hpp"

namespace cts {
namespace {

const Matrix<std::string> three_links{{"X", "NV12", "SYS"}, {"NV12", "X", "PXB"}, {"SYS", "PXB", "X"}};

const std::string clean_paste =
    "\tGPU0\tGPU1\tGPU2\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\n"
    "GPU0\t X \tNV12\tSYS\tPIX\t0-15\t0\t\tN/A\n"
    "GPU1\tNV12\t X \tPXB\tSYS\t0-15\t0\t\tN/A\n"
    "GPU2\tSYS\tPXB\t X \tSYS\t16-31\t1\t\tN/A\n"
    "NIC0\tPIX\tSYS\tSYS\t X \n\nLegend:\n  X    = Self\n";

std::string with_prefix(const std::string& prefix) { return prefix + replaced(clean_paste, "\n", "\n" + prefix); }

using Topologies = WithScratch;

TEST_F(Topologies, EveryOrdinaryPasteReadsAsTheCleanOne) {
  const std::vector<std::string> pastes{
      clean_paste,
      replaced(clean_paste, "\t", "    "),
      replaced(clean_paste, "\t", "\xC2\xA0"),
      "\xEF\xBB\xBF" + replaced(clean_paste, "\n", "\r\n"),
      replaced(replaced(clean_paste, "\tGPU0", "\t\x1b[4mGPU0"), "ID\n", "ID\x1b[0m\n"),
      replaced(clean_paste, "\tGPU0", "\t[4mGPU0"),
      replaced(clean_paste, "SYS", "SOC"),
      replaced(replaced(clean_paste, "NV12\tSYS\tPIX", "NV12SYSPIX"), "GPU2\tNIC0", "GPU2NIC0"),
      "$ nvidia-smi topo -m" + clean_paste,
      "GPU0 PXB hangs, and GPU1 too:\n```text\n" + clean_paste + "```\nGPU0 and GPU1 are A5000s.\nGPU2 SYS is fine.\n",
      with_prefix("> "),
      with_prefix("[rank0] 12:00:01 INFO "),
      replaced(clean_paste, "\n", "\n\n"),
      clean_paste + clean_paste,
      " GPU0 GPU1 GPU2\nGPU0 X OK CNS\nGPU1 OK X OK\nGPU2 CNS OK X\n" + clean_paste,
      "| | GPU0 | GPU1 | GPU2 |\n|---|:-:|---|---|\n| **GPU0** | X | NV12 | SYS |\n| **GPU1** | NV12 | X | PXB |\n| "
      "**GPU2** | SYS | PXB | X |",
  };
  for (const auto& paste : pastes) EXPECT_EQ(read_topology(put("paste.txt", paste)), three_links) << paste;
}

TEST_F(Topologies, ABrokenMatrixIsRefusedWithTheCause) {
  const auto error = [&](const std::string& text) { return error_of([&] { read_topology(put("paste.txt", text)); }); };
  EXPECT_TRUE(has(error(""), "no matrix"));
  EXPECT_TRUE(has(error(clean_paste.substr(0, clean_paste.find("\nGPU2"))), "rows are missing"));
  EXPECT_TRUE(has(error(clean_paste.substr(0, clean_paste.find("\tPXB\t X"))), ":4: the row is cut"));
  EXPECT_TRUE(has(error(clean_paste.substr(clean_paste.find('\n'))), "header line"));
  EXPECT_TRUE(has(error(replaced(clean_paste, "GPU1\tGPU2\tNIC0", "GPU1")), "the header is cut"));
  EXPECT_TRUE(has(error(replaced(clean_paste, "GPU2\tSYS\tPXB", "GPU2\tSYS\tPIX")), ":4: the matrix is not symmetric"));
  EXPECT_TRUE(has(error(replaced(clean_paste, "X \tPXB", "X \tUSB")), ":3: found \"USB\""));
  EXPECT_TRUE(has(error(clean_paste + replaced(clean_paste, "NV12", "NV4")), "a second, different matrix"));
  EXPECT_TRUE(has(error(clean_paste + std::string(mebibyte, ' ')), "limit of 1 MiB"));
}

std::string printed(const Matrix<std::string>& links) {
  std::string text;
  for (std::size_t gpu = 0; gpu < links.size(); ++gpu) text += fmt::format("\tGPU{}", gpu);
  for (std::size_t gpu = 0; gpu < links.size(); ++gpu)
    text += fmt::format("\nGPU{}\t{}\t0-7", gpu, joined(links[gpu], "\t"));
  return text;
}

TEST_F(Topologies, AnyMatrixUpToTheLimitReadsBack) {
  std::mt19937 random{7};
  const std::vector<std::string> labels{"PIX", "PXB", "PHB", "NODE", "SYS", "NV1", "NV18"};
  for (const std::size_t size : {1U, 2U, 11U, 64U}) {
    auto links = sample_platform(size).links;
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = 0; column < row; ++column)
        links[row][column] = links[column][row] = labels[random() % labels.size()];
    }
    EXPECT_EQ(parse_topology(printed(links), "paste"), links);
  }
  EXPECT_TRUE(has(error_of([] { parse_topology(printed(sample_platform(65).links), "paste"); }), "the limit is 64"));
}

TEST_F(Topologies, RowsFollowPciOrderAndNotCudaOrder) {
  Platform platform = sample_platform(3);
  std::swap(platform.gpus[0], platform.gpus[2]);
  relabel(platform, three_links, "paste");
  EXPECT_EQ(platform.links[0], (std::vector<std::string>{"X", "PXB", "SYS"}));
  EXPECT_EQ(platform.probed_links, sample_platform(3).links);
}

TEST_F(Topologies, MayIncludeHiddenGpusButNoOthers) {
  Platform platform = sample_platform(2);
  EXPECT_TRUE(
      has(error_of([&] { relabel(platform, three_links, "paste"); }), "describes 3 GPUs, but this machine has 2"));
  platform.gpus_in_nvml = 3;
  platform.gpus[0].nvml_index = 0;
  platform.gpus[1].nvml_index = 2;
  relabel(platform, three_links, "paste");
  EXPECT_EQ(platform.links[0][1], "SYS");
}

}  // namespace
}  // namespace cts
