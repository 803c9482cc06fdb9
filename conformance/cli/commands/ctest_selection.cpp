#include "cli/commands/ctest_selection.hpp"

#include <unistd.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "ranks/janitor.hpp"
#include "ranks/process.hpp"

namespace cts {
namespace {

using Words = std::vector<std::string>;

bool starts_with_any(const std::string& word, const Words& prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const std::string& prefix) { return word.starts_with(prefix); });
}

std::optional<Words> selection_options(const Words& command) {
  static const Words with_value{"-R", "--tests-regex", "-E",  "--exclude-regex",
                                "-L", "--label-regex", "-LE", "--label-exclude"};
  // These select by files, by earlier runs or from a script, which a second ctest elsewhere would not see.
  static const Words opaque{
      "--rerun-failed",      "--preset", "-S",     "--script", "-I", "--tests-information", "--tests-from-file",
      "--exclude-from-file", "-U",       "--union"};
  Words options;
  for (std::size_t index = 1; index < command.size(); ++index) {
    const std::string& word = command[index];
    if (starts_with_any(word, opaque)) return std::nullopt;
    if (starts_with_any(word, with_value)) options.push_back(word);
    if (contains(with_value, word) && index + 1 < command.size()) options.push_back(command[++index]);
  }
  return options;
}

}  // namespace

std::vector<std::string> tests_selected_by_ctest(const std::string& declarations) {
  const fs::path parent = fmt::format("/proc/{}", getppid());
  std::error_code unreadable;
  const fs::path ctest = fs::read_symlink(parent / "exe", unreadable);
  auto words = selection_options(split(try_read(parent / "cmdline", mebibyte).value_or(""), '\0'));
  if (!ctest.filename().string().starts_with("ctest") || !words) return {};

  const GuardedFolder scratch;
  write_file(scratch.path() / "CTestTestfile.cmake", declarations);
  words->insert(words->begin(), {ctest, "--test-dir", scratch.path(), "--show-only=json-v1"});
  const auto [text, ending] = output_of({.words = *words}, 60);
  if (ending != clean_exit || text.find('{') == std::string::npos)
    fail("cannot learn which tests ctest selected: {}", trimmed(text));
  const Json listing = parse_json(text.substr(text.find('{')));
  Words names;
  for (const Json& test : listing.at("tests")) names.push_back(test.at("name"));
  return names;
}

}  // namespace cts
