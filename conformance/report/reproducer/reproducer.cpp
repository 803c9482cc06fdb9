#include "report/reproducer/reproducer.hpp"

#include <deque>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/spelling.hpp"
#include "report/reproducer/source_lines.hpp"

namespace cts {
namespace {

const std::string launcher_path = "report/reproducer/launcher/launcher.cpp";

// The system headers that only a few names need. Any other that a file includes is always kept.
const std::map<std::string, std::string> name_needing{
    {"<fcntl.h>", "O_WRONLY"},    {"<sched.h>", "unshare"},    {"<sys/mount.h>", "mount"}, {"<dlfcn.h>", "dlopen"},
    {"<chrono>", "chrono"},       {"<thread>", "this_thread"}, {"<map>", "map"},           {"<array>", "array"},
    {"<functional>", "function"}, {"<sys/socket.h>", "msghdr"}};

class Sources {
 public:
  explicit Sources(fs::path root) : root_(std::move(root)) {}

  // Each header comes after those that it includes, and the files that define their functions come after them all.
  void add(const std::string& path) {
    if (!seen_.insert(path).second) return;
    SourceFile file = read_source(path, read_text(root_ / path, mebibyte));
    for (const auto& included : file.local_includes) add(included);
    const bool is_header = path.ends_with(".hpp");
    (is_header ? headers_ : definitions_).push_back(std::move(file));
    for (const char* extension : {".cpp", ".cu"}) {
      const std::string sibling = fs::path{path}.replace_extension(extension);
      if (is_header && path.starts_with("kit/") && fs::exists(root_ / sibling)) deferred_.push_back(sibling);
    }
  }

  [[nodiscard]] std::vector<const SourceFile*> all() {
    for (; !deferred_.empty(); deferred_.pop_front()) add(deferred_.front());
    std::vector<const SourceFile*> files;
    for (const auto* list : {&headers_, &definitions_}) {
      for (const SourceFile& file : *list) files.push_back(&file);
    }
    return files;
  }

 private:
  fs::path root_;
  std::set<std::string> seen_;
  std::deque<std::string> deferred_;
  std::deque<SourceFile> headers_;
  std::deque<SourceFile> definitions_;
};

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    literal += is_plain ? std::string{letter} : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + "\"";
}

// A line end would leave the comment, and a backslash before one would carry the comment into the next line.
std::string comment_line(const std::string& text) {
  return trimmed("// " + replaced(replaced(printable(text), "\n", " "), "\\", "/")) + "\n";
}

std::string main_function(const Replay& replay, const Names& used) {
  std::string text = "int main() {\n  cts::Scenario scenario;\n";
  const auto set = [&](const char* field, const std::vector<std::string>& values) {
    if (!values.empty()) text += fmt::format("  scenario.{} = {{{}}};\n", field, joined(values));
  };
  std::vector<std::string> pairs;
  std::vector<std::string> gpus;
  std::vector<std::string> visible;
  std::vector<std::string> has;
  for (const Pair pair : replay.pairs) pairs.push_back(fmt::format("{{{}, {}}}", pair.source, pair.destination));
  for (const int gpu : replay.gpus) gpus.push_back(std::to_string(gpu));
  for (const auto& list : replay.visible) visible.push_back(string_literal(list));
  for (const Need need : replay.has) {
    if (used.contains("has(") && used.contains("Need::" + name_of(need))) has.push_back("cts::Need::" + name_of(need));
  }
  if (used.contains("pattern(")) {
    text += fmt::format("  scenario.place.seed = cts::keyed({}U, {});\n", replay.seed,
                        string_literal(replay.case_id + " " + replay.label));
  }
  set("place.pairs", pairs);
  set("place.has", has);
  set("starting_gpus", gpus);
  set("visible_devices", visible);
  if (!replay.refusal.empty()) text += fmt::format("  scenario.refusal = {};\n", string_literal(replay.refusal));
  if (replay.patience != Replay{}.patience) text += fmt::format("  scenario.patience = {};\n", replay.patience);
  if (replay.needs_own_shm) {
    text += "  // Or the driver could replace the file of a container whose first process has the same number.\n";
    text += "  cts::enter_namespaces(CLONE_NEWNS, \"tmpfs\", \"/dev/shm\");\n";
  }
  if (used.contains("are_peers(") || used.contains("gpus(") || used.contains("pci("))
    text += "  cts::survey_gpus(scenario.place);\n";
  return text + "  return cts::run_scenario(scenario);\n}\n";
}

// The kit is set close: no comments, and one line for what is left of an enum, or for a template's head.
std::string set_close(const std::vector<SourceLine>& lines) {
  std::string text;
  bool in_enum = false;
  bool continues = false;
  for (const SourceLine& line : lines) {
    if (line.kind != LineKind::code) continue;
    text += continues ? trimmed(line.text.substr(0, line.text.find("  //"))) : line.text;
    in_enum = in_enum ? line.text != "};" : line.text.starts_with("enum") && line.text.ends_with('{');
    continues = in_enum || trimmed(line.text).starts_with("template <");
    text += continues ? ' ' : '\n';
  }
  return text;
}

std::string as_written(const std::vector<SourceLine>& lines) {
  std::string text;
  for (const SourceLine& line : lines) {
    if (line.kind != LineKind::blank || !(text.empty() || text.ends_with("\n\n"))) text += line.text + "\n";
  }
  return text;
}

std::string excerpt(const SourceFile& file, const Names& used) {
  const auto lines = needed_lines(file, used);
  const std::string text = file.path.starts_with("cases/") ? as_written(lines) : set_close(lines);
  return text.empty() ? "" : fmt::format("// ---- {}\n{}", file.path, text);
}

std::string system_includes(const std::vector<const SourceFile*>& files, const Names& used) {
  std::set<std::string> lines;
  for (const SourceFile* file : files) {
    for (const auto& line : file->system_includes) {
      const auto name = name_needing.find(line.substr(line.find('<')));
      if (file->path.starts_with("cases/") || name == name_needing.end() || used.contains(name->second))
        lines.insert(line);
    }
  }
  return joined({lines.begin(), lines.end()}, "\n") + "\n";
}

std::string without_includes(const std::string& source) {
  std::string text;
  for (const auto& line : split(source, '\n')) {
    if (!line.starts_with("#include") && !(line.empty() && text.ends_with("\n\n"))) text += line + "\n";
  }
  return text;
}

std::size_t line_count(const std::string& text) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

}  // namespace

Reproducer make_reproducer(const fs::path& sources, const Replay& replay) {
  Sources joined_files{sources};
  joined_files.add(replay.source);
  joined_files.add(launcher_path);
  const auto files = joined_files.all();
  const std::string own_text = without_includes(read_text(sources / replay.source, mebibyte));
  Names used = names_used_by(own_text);
  // Twice, because what `main` sets depends on what is used, and may itself use more.
  for (int pass = 0; pass < 2; ++pass) {
    used.merge(names_used_by(main_function(replay, used)));
    close_over(used, files);
  }
  std::string kit;
  std::string launcher;
  std::string shared;
  for (const SourceFile* file : files) {
    if (file->path == replay.source) continue;
    (file->path == launcher_path ? launcher : file->path.starts_with("cases/") ? shared : kit) += excerpt(*file, used);
  }
  const std::string command = fmt::format("nvcc -std=c++20 -cudart shared -arch={} repro.cu -o repro{}{}",
                                          shell_word(replay.architecture), used.contains("dlopen") ? " -ldl" : "",
                                          used.contains("thread") || used.contains("async") ? " -lpthread" : "");
  std::string head = comment_line(command + " && ./repro") + "//\n";
  for (const auto& remark : replay.remarks) head += comment_line(remark);
  const std::string support =
      system_includes(files, used) + "namespace cts {\n" + kit + launcher + "}  // namespace cts\n\n";
  head +=
      "// It prints what was wanted and seen. It exits 1 on a contradiction, 0 on none, and 2 if it could not tell.\n";
  head += fmt::format("//\n// START READING AT LINE {}, at THE CASE. All that comes before it is support.\n",
                      line_count(head + support) + 3);
  if (!shared.empty()) shared = "namespace cts {\n" + shared + "}  // namespace cts\n\n";
  return {fmt::format("{}{}// ======== THE CASE: {} ========\n{}{}\n{}", head, support, replay.source, shared, own_text,
                      main_function(replay, used)),
          command};
}

}  // namespace cts
