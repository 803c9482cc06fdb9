// Reads the suite's own C++ well enough to leave out what a case does not use. It relies on clang-format's layout.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace cts {

// A name is an identifier, `Enum::value`, or `member(` for a member function.
using Names = std::set<std::string>;

enum class LineKind { code, comment, blank };

struct SourceLine {
  std::string text{};
  LineKind kind = LineKind::code;
  std::vector<std::string> serves{};  // the line is needed only if all of these are used
  Names uses{};
};

struct SourceFile {
  std::string path{};
  std::vector<std::string> local_includes{};
  std::vector<std::string> system_includes{};
  std::vector<SourceLine> lines{};  // without the includes, and without the namespace cts around them
};

SourceFile read_source(const std::string& path, const std::string& text);

Names names_used_by(const std::string& text);

// Adds all that the lines which serve these names use, until there is nothing more.
void close_over(Names& used, const std::vector<const SourceFile*>& files);

std::vector<SourceLine> needed_lines(const SourceFile& file, const Names& used);

}  // namespace cts
