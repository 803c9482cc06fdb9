#include "report/reproducer/source_lines.hpp"

#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace cts {
namespace {

using Tokens = std::vector<std::string>;

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::size_t end_of_literal(const std::string& line, std::size_t at) {
  const char quote = line[at];
  for (++at; at < line.size() && line[at] != quote; ++at) at += line[at] == '\\' ? 1 : 0;
  return at + 1;
}

// Names, `::` and single signs. Comments and literals give nothing, except a suffix such as that of 2_MiB.
Tokens tokens_of(const std::string& line) {
  Tokens tokens;
  for (std::size_t at = 0; at < line.size() && line.compare(at, 2, "//") != 0;) {
    std::size_t end = at + 1;
    if (line.compare(at, 2, "/*") == 0) {
      end = std::min(line.find("*/", at), line.size()) + 2;
    } else if (line[at] == '"' || line[at] == '\'') {
      end = end_of_literal(line, at);
    } else if (std::isdigit(static_cast<unsigned char>(line[at])) != 0) {
      while (end < line.size() && line[end] != '_' && (is_name_letter(line[end]) || line[end] == '\'')) ++end;
    } else if (line[at] != ' ') {
      while (is_name_letter(line[at]) && end < line.size() && is_name_letter(line[end])) ++end;
      end += line.compare(at, 2, "::") == 0 ? 1 : 0;
      tokens.push_back(line.substr(at, end - at));
    }
    at = end;
  }
  return tokens;
}

Names names_in(const Tokens& tokens) {
  Names names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!is_name_letter(tokens[at][0])) continue;
    names.insert(tokens[at]);
    const std::string next = at + 1 < tokens.size() ? tokens[at + 1] : "";
    if (next == "(" || next == "<") names.insert(tokens[at] + "(");
    if (next == "::" && at + 2 < tokens.size()) names.insert(tokens[at] + "::" + tokens[at + 2]);
  }
  return names;
}

// The names on which a declaration depends. `owner` is the class that it stands in, if any.
std::vector<std::string> names_declared(const Tokens& tokens, const std::string& owner) {
  std::size_t name = 0;
  std::size_t at = 0;
  for (int angles = 0; at < tokens.size(); ++at) {
    const std::string& token = tokens[at];
    if (token == "alignas" || token == "decltype") {
      while (tokens.at(at) != ")") ++at;
      continue;
    }
    if (token == "[" && at > 0 && is_name_letter(tokens[at - 1][0]))
      return owner.empty() ? Tokens{tokens[name]} : Tokens{};
    if (token == "operator" && !is_name_letter(tokens.at(at + 1)[0])) return {};
    angles += int{token == "<"} - int{token == ">"};
    if (angles == 0 && contains(Tokens{"(", "=", "{", ";", ":"}, token)) break;
    if (angles == 0 && is_name_letter(token[0]) && token != "final") name = at;
  }
  if (at == tokens.size()) return {};
  const std::string& declared = tokens[name];
  const bool is_function = tokens[at] == "(" && declared != "void";
  const bool is_destructor = name > 0 && tokens[name - 1] == "~";
  if (!owner.empty()) return is_function && declared != owner ? Tokens{declared + "("} : Tokens{};
  const std::size_t scope = name - (is_destructor ? 2 : 1);
  if (name < 2 || tokens[scope] != "::") return {declared};
  return declared == tokens[scope - 1] ? Tokens{declared} : Tokens{tokens[scope - 1], declared + "("};
}

class SourceReader {
 public:
  SourceReader(const std::string& path, const std::string& text) : file_{path}, lines_(split(text, '\n')) {
    while (next_ < lines_.size() && lines_[next_].starts_with("//")) ++next_;  // about the file as a whole
    read_scope({}, "", "");
  }

  SourceFile take() { return std::move(file_); }

 private:
  // Comments and blank lines go with what follows them.
  void keep(std::size_t end, const std::vector<std::string>& serves) {
    for (SourceLine& line : std::exchange(pending_, {})) file_.lines.push_back({line.text, line.kind, serves});
    for (; next_ < end; ++next_) {
      const Tokens tokens = tokens_of(lines_[next_]);
      SourceLine line{lines_[next_],
                      tokens.empty() && trimmed(lines_[next_]).starts_with("//") ? LineKind::comment : LineKind::code,
                      serves, names_in(tokens)};
      if (line.text.empty()) line.kind = LineKind::blank;
      // A case of a switch cannot be reached if nothing else names its value.
      if (tokens.size() > 5 && tokens[0] == "case" && tokens[2] == "::" && tokens.back() == ";")
        line.serves.push_back(tokens[1] + "::" + tokens[3]);
      const std::string_view mark = "  // for ";
      const auto at = line.text.rfind(mark);
      if (at != std::string::npos && tokens_of(line.text.substr(at + mark.size())).size() == 1) {
        line.serves.push_back(line.text.substr(at + mark.size()));
        line.text.resize(line.text.find_last_not_of(' ', at) + 1);
      }
      file_.lines.push_back(std::move(line));
    }
  }

  void read_directive(const std::vector<std::string>& serves) {
    const std::string& line = lines_[next_];
    if (line.starts_with("#include") || line == "#pragma once") {
      if (line.starts_with("#include <")) file_.system_includes.push_back(line);
      if (line.starts_with("#include \"")) file_.local_includes.push_back(split(line, '"').at(1));
      ++next_;
      return;
    }
    std::size_t end = next_;
    while (lines_.at(end++).ends_with('\\')) {
    }
    keep(end, line.starts_with("#define") ? Tokens{tokens_of(line).at(2)} : serves);
  }

  void read_declaration(std::vector<std::string> serves, const std::string& owner) {
    Tokens tokens;
    std::size_t end = next_;
    std::string first_word;
    for (int depth = 0; tokens.empty() || depth > 0 || (tokens.back() != ";" && tokens.back() != "}");) {
      const Tokens more = tokens_of(lines_.at(end++));
      if (!more.empty() && (first_word.empty() || first_word == "template")) first_word = more.front();
      for (const auto& token : more) depth += int{token == "{" || token == "("} - int{token == "}" || token == ")"};
      tokens.insert(tokens.end(), more.begin(), more.end());
      if (owner.empty() && contains(Tokens{"class", "struct", "enum"}, first_word) && tokens.back() == "{") break;
    }
    const auto declared = names_declared(tokens, owner);
    serves.insert(serves.end(), declared.begin(), declared.end());
    keep(end, serves);
    if (tokens.back() != "{") return;
    if (first_word != "enum") return read_scope(serves, declared.at(0), "};");
    while (lines_.at(next_) != "};") {
      const Tokens value = tokens_of(lines_[next_]);
      if (value.empty()) ++next_;
      if (!value.empty()) keep(next_ + 1, {declared.at(0) + "::" + value.front()});
    }
    keep(next_ + 1, serves);
  }

  void read_namespace(const std::string& line) {
    const Tokens tokens = tokens_of(line);
    ++next_;
    if (!contains(tokens, "::")) return;
    const std::string& inner = tokens.at(3);
    file_.lines.push_back({"namespace " + inner + " {", LineKind::code, {inner}});
    read_scope({inner}, "", "}  // namespace cts::" + inner);
  }

  void read_scope(const std::vector<std::string>& serves, const std::string& owner, const std::string& closer) {
    while (next_ < lines_.size()) {
      const std::string& line = lines_[next_];
      const std::string bare = trimmed(line);
      if (!closer.empty() && line == closer) {
        pending_.clear();
        return keep(next_ + 1, serves);
      }
      if (bare.empty() || bare.starts_with("//")) {
        pending_.push_back({lines_[next_++], bare.empty() ? LineKind::blank : LineKind::comment});
      } else if (line.starts_with('#')) {
        read_directive(serves);
      } else if (line.starts_with("namespace") || line.starts_with("}  // namespace")) {
        read_namespace(line);
      } else if (bare == "public:" || bare == "protected:" || bare == "private:") {
        keep(next_ + 1, serves);
      } else {
        read_declaration(serves, owner);
      }
    }
  }

  SourceFile file_;
  std::vector<std::string> lines_;
  std::size_t next_ = 0;
  std::vector<SourceLine> pending_;
};

// Drops the last lines if they begin as these do, which frame a block that has nothing left in it.
void drop_empty_block(std::vector<SourceLine>& lines, const std::vector<std::string>& frame) {
  const auto begins = [](const std::string& start, const SourceLine& line) {
    return trimmed(line.text).starts_with(start);
  };
  if (lines.size() >= frame.size() && std::equal(frame.rbegin(), frame.rend(), lines.rbegin(), begins)) {
    lines.resize(lines.size() - frame.size());
  }
}

bool is_needed(const SourceLine& line, const Names& used) {
  return std::all_of(line.serves.begin(), line.serves.end(),
                     [&](const std::string& name) { return used.contains(name); });
}

}  // namespace

SourceFile read_source(const std::string& path, const std::string& text) { return SourceReader{path, text}.take(); }

Names names_used_by(const std::string& text) {
  Names names;
  for (const auto& line : split(text, '\n')) names.merge(names_in(tokens_of(line)));
  return names;
}

void close_over(Names& used, const std::vector<const SourceFile*>& files) {
  for (std::size_t before = 0; std::exchange(before, used.size()) != used.size();) {
    for (const SourceFile* file : files) {
      for (const SourceLine& line : file->lines) {
        if (is_needed(line, used)) used.insert(line.uses.begin(), line.uses.end());
      }
    }
  }
}

std::vector<SourceLine> needed_lines(const SourceFile& file, const Names& used) {
  std::vector<SourceLine> lines;
  for (const SourceLine& line : file.lines) {
    if (!is_needed(line, used)) continue;
    lines.push_back(line);
    drop_empty_block(lines, {"#if", "#endif"});
    drop_empty_block(lines, {"#if", "#else", "#endif"});
    drop_empty_block(lines, {"switch (", "default: break;", "}"});
  }
  return lines;
}

}  // namespace cts
