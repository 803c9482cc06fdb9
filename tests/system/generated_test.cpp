// --help, and the files that are made from the code's tables.
#include "system/commands.hpp"

namespace cts {
namespace {

Words commands_in_help() {
  Words names;
  for (const auto& line : split(ipc_cts({"--help"}).text, '\n')) {
    if (line.starts_with("  ") && line.find_first_not_of(" -") == 2) names.emplace_back(words_of(line).front());
  }
  return names;
}

// What bash offers for the last of these words.
Words completions_of(const Words& typed) {
  Words line{"bash", "-c",
             R"(source "$0"; COMP_WORDS=(ipc-cts "$@"); COMP_CWORD=$#
                function=$(complete -p ipc-cts); function=${function#*-F }; ${function% *}; echo "${COMPREPLY[*]}")",
             real_root + "/share/bash-completion/completions/ipc-cts"};
  line.insert(line.end(), typed.begin(), typed.end());
  const std::string text = execute(line).text;
  const auto words = words_of(text);
  return {words.begin(), words.end()};
}

TEST(Help, TheCommonestCommandsComeFirstAndEachHasItsOwnExitCodes) {
  const Words names = commands_in_help();
  ASSERT_EQ(names.size(), 18U);
  EXPECT_EQ(Words(names.begin(), names.begin() + 3), (Words{"doctor", "trace", "run"}));
  EXPECT_TRUE(has(ipc_cts({"--help"}).text, "For contributors:\n  faults"));
  EXPECT_EQ(names.back(), "claims");
  EXPECT_TRUE(ends(ipc_cts({"verify", "--help"}), 0, "1: Denied"));
  EXPECT_FALSE(has(ipc_cts({"list", "--help"}).text, "77"));
}

TEST(Completion, OffersCommandsAndTheirOwnOptions) {
  Words all = commands_in_help();
  all.insert(all.end(), {"--help", "--version"});
  EXPECT_EQ(completions_of({""}), all);
  EXPECT_EQ(completions_of({"exp"}), (Words{"explain", "explore"}));
  EXPECT_EQ(completions_of({"doctor", "--sim", "single", "--fo"}), (Words{"--for", "--format"}));
  EXPECT_EQ(completions_of({"run", "--fo"}), Words{});
  EXPECT_EQ(completions_of({"trace", "--su"}), Words{"--suppress"});
  EXPECT_EQ(completions_of({"trace", "--", "python", "--su"}), Words{});
}

TEST(ManPage, HasEveryCommandWithItsOptionsVariablesAndExitCodes) {
  const std::string page = read_text(real_root + "/share/man/man1/ipc-cts.1", mebibyte);
  EXPECT_TRUE(page.starts_with(".TH IPC-CTS 1"));
  for (const auto& name : commands_in_help()) EXPECT_TRUE(has(page, ".SS ipc\\-cts " + name + "\n"));
  for (const char* part : {"\\-\\-min\\-bandwidth GBPS", "IPC_CTS_PROFILE", "1: Denied"}) EXPECT_TRUE(has(page, part));
}

TEST(Reference, IsCurrent) {
  const Ran ran = ipc_cts({"generate", "reference"});
  ASSERT_TRUE(ends(ran, 0));
  EXPECT_TRUE(ran.text == read_text(SOURCE_ROOT "/docs/reference.md", mebibyte))
      << "docs/reference.md is out of date. Run: build/bin/ipc-cts generate reference > docs/reference.md";
  EXPECT_TRUE(ends(ipc_cts({"generate", "poem"}), 2, "reference, man or completion"));
}

}  // namespace
}  // namespace cts
