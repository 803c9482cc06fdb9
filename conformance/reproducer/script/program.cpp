#include "reproducer/script/program.hpp"

#include <set>

#include "base/markup.hpp"
#include "base/text.hpp"
#include "model/platform.hpp"
#include "reproducer/script/statements.hpp"

namespace cts::script {
namespace {

constexpr std::size_t line_width = 120;
constexpr std::size_t lines_worth_a_loop = 20;

std::string indented(const std::vector<std::string>& lines, std::string_view indent) {
  std::string text;
  for (const auto& line : lines) text += fmt::format("{}{}\n", indent, line);
  return text;
}

// Joins the words, and starts a line with `start` again before one would grow too long.
std::vector<std::string> filled(const std::vector<std::string>& words, const std::string& start,
                                std::string_view between) {
  std::vector<std::string> lines;
  for (const auto& word : words) {
    if (lines.empty() || lines.back().size() + word.size() + 6 > line_width) {
      lines.push_back(start + word);
    } else {
      lines.back().append(between).append(word);
    }
  }
  return lines;
}

std::string comment(const std::string& text) {
  std::string lines;
  for (const auto& line : filled(split(text, ' '), "", " ")) lines += as_c_comment(line) + "\n";
  return lines;
}

std::vector<std::string> declarations(const VariableNames& variable_names, const std::function<bool(Type)>& is_wanted) {
  std::vector<std::string> lines;
  for (auto [type, names] : variable_names.names_by_type()) {
    if (!is_wanted(type)) continue;
    const char* ending = type == Type::channel ? "[2]" : type == Type::descriptor ? " = -1" : "{}";
    for (auto& name : names) name = fmt::format("{}{}{}", type == Type::pointer ? "*" : "", name, ending);
    for (const auto& line : filled(names, type == Type::pointer ? "void " : type_name(type) + " ", ", "))
      lines.push_back(line + ";");
  }
  return lines;
}

std::string isolating(const Process& process) {
  switch (process.isolation) {
    case Isolation::ipc: return "enter_namespaces(CLONE_NEWIPC);";
    case Isolation::network: return "enter_namespaces(CLONE_NEWNET);";
    case Isolation::pid: return R"(enter_namespaces(CLONE_NEWPID | CLONE_NEWNS, "proc", "/proc");)";
    case Isolation::private_shm: return R"(enter_namespaces(CLONE_NEWNS, "tmpfs", "/dev/shm");)";
    case Isolation::user_namespace: return "enter_namespaces(CLONE_NEWUSER);";
    case Isolation::other_user:
      return "require(setgid(65534) == 0 && setuid(65534) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);";
    case Isolation::none: break;
  }
  return "";
}

// On one GPU, the first call that must succeed shows that there is one.
std::string guard_for(const Script& script, const NeededGpus& needed) {
  const auto is_required = [](const Step& step) {
    return step.as<Call>() != nullptr && step.as<Call>()->purpose == CallPurpose::required;
  };
  if (needed.peers.size() == 1 && !needed.and_no_more && std::ranges::any_of(script.steps, is_required)) return "";
  std::vector<std::string> rows;
  for (const auto& row : needed.peers) {
    std::string cells;
    for (const std::optional<bool> is_peer : row) cells += !is_peer ? '-' : *is_peer ? '1' : '0';
    rows.push_back(as_c_string(cells));
  }
  return fmt::format("  require_gpus({{{}}}{});\n", joined(rows), needed.and_no_more ? ", true" : "");
}

class Composer {
 public:
  Composer(const Script& script, std::string opening, bool reuses_names)
      : script_(script),
        opening_(std::move(opening)),
        forks_(script.processes.size() > 1 || script.processes.at(0) != Process{script.processes[0].role} ||
               plans_an_end()),
        variable_names_(script.steps, {reuses_names, forks_ ? "shared->" : ""}) {}

  [[nodiscard]] std::string body() const { return forks_ ? turns() + steps_in_turns() + forking_main() : lone_main(); }

  [[nodiscard]] std::set<std::string> headers() const {
    std::set<std::string> names;
    if (forks_) names = {"atomic", "cstring", "sys/mman.h", "sys/prctl.h", "sys/wait.h"};
    if (!forks_ && holds()) names.insert("csignal");
    for (const Step& step : script_.steps) {
      const Check* check = step.as<Check>();
      if (check != nullptr && variable_names_.is_about_data(*check)) names.insert("string");
      for (const Variable variable : check != nullptr ? variables_read(step) : std::vector<Variable>{}) {
        if (is_handle(variable.type)) names.insert("cstring");
      }
    }
    return names;
  }

 private:
  [[nodiscard]] bool holds() const { return script_.calls(Helper::hold) || script_.calls(Helper::hold_on_host); }
  [[nodiscard]] bool plans_an_end() const { return script_.calls(Helper::exit) || script_.calls(Helper::raise); }

  // A held stream goes on by itself a little later, and what followed would prove nothing. A forked process that the
  // alarm kills is seen by its parent, but number 1 of a namespace would ignore it.
  [[nodiscard]] std::vector<std::string> time_limit() const {
    std::vector<std::string> lines{fmt::format("alarm({});", holds() ? 30 : 120)};
    if (!forks_ || is_isolated())
      lines.emplace_back(
          R"(signal(SIGALRM, [](int) { dprintf(STDOUT_FILENO, "could not run: out of time\n"), _exit(2); });)");
    return lines;
  }

  [[nodiscard]] bool is_isolated() const {
    return std::ranges::any_of(script_.processes, [](const Process& one) { return one.isolation != Isolation::none; });
  }

  [[nodiscard]] std::string lone_main() const {
    return "int main() {\n" + opening_ + indented(declarations(variable_names_, [](Type) { return true; }), "  ") +
           (holds() ? indented(time_limit(), "  ") : "") +
           indented(blocks_of(script_, variable_names_).at(0).lines, "  ") +
           (holds()                 ? "  _exit(0);  // without waiting for a stream that is still held\n}\n"
            : script_.has_threads() ? "  _exit(0);  // without waiting for a thread\n}\n"
                                    : "}\n");
  }

  [[nodiscard]] std::string shared_page() const {
    const std::string counters =
        fmt::format("std::atomic<int> arrivals[{}]{};", script_.processes.size(), plans_an_end() ? ", leaving" : "");
    const std::string handles = indented(declarations(variable_names_, is_handle), "  ");
    return "struct Shared {" + (handles.empty() ? " " + counters + " " : "\n  " + counters + "\n" + handles) +
           "}* shared;";
  }

  [[nodiscard]] std::string turns() const {
    std::vector<std::string> roles;
    for (const Process& process : script_.processes) roles.push_back(as_c_string(process.role));
    const auto sockets = declarations(variable_names_, [](Type type) { return type == Type::channel; });
    return fmt::format(R"(const char* processes[] = {{{}}};
int self;
{}{}

// A barrier between the processes, so the blocks below run one after another. Says whether the next is this one's.
bool turn_of(const char* process) {{
  const int turn = ++shared->arrivals[self];
  for (auto& arrivals : shared->arrivals) {{
    while (arrivals < turn) usleep(100);
  }}
  return strcmp(process, processes[self]) == 0;
}}

)",
                       joined(roles), indented(sockets, ""), shared_page());
  }

  [[nodiscard]] std::string steps_in_turns() const {
    const auto is_own = [](Type type) { return !is_handle(type) && type != Type::channel; };
    std::string text = "void run() {\n" + indented(declarations(variable_names_, is_own), "  ");
    std::vector<Block> blocks = blocks_of(script_, variable_names_);
    for (Block& block : blocks) {
      for (auto& line : block.lines) {
        if (line == "exit(0);" || line == "raise(SIGKILL);") line.insert(0, "shared->leaving = self + 1, ");
      }
      if (&block == &blocks.back()) block.lines.emplace_back("_exit(0);");
      text += fmt::format("  if (turn_of({})) {{\n{}  }}\n", as_c_string(block.role), indented(block.lines, "    "));
    }
    return text + "  pause();  // until the process with the last block has ended\n}\n\n";
  }

  [[nodiscard]] std::string forking_main() const {
    std::vector<std::string> before;
    std::vector<std::string> in_child;

    // Or the driver could replace the file of a container whose first process has the same number.
    if (script_.needs_own_shm()) before.emplace_back(R"(enter_namespaces(CLONE_NEWNS, "tmpfs", "/dev/shm");)");
    for (const auto& [type, names] : variable_names_.names_by_type()) {
      for (const auto& name : type == Type::channel ? names : std::vector<std::string>{})
        before.push_back("socketpair(AF_UNIX, SOCK_DGRAM, 0, " + name + ");");
    }
    for (std::size_t index = 0; index < script_.processes.size(); ++index) {
      const Process& process = script_.processes[index];
      if (process.isolation != Isolation::none)
        in_child.push_back(fmt::format("if (self == {}) {}", index, isolating(process)));
      if (process.visible_gpus.empty()) continue;
      in_child.push_back(
          fmt::format(R"(if (self == {}) setenv("CUDA_VISIBLE_DEVICES", among_visible("{}").c_str(), 1);)", index,
                      fmt::join(process.visible_gpus, ",")));
    }
    const char* waiting = plans_an_end() ? "while (wait(&status) > 0 && shared->leaving != 0) "
                                           "shared->arrivals[shared->leaving.exchange(0) - 1] = 1 << 30;"
                                         : "wait(&status);";
    return fmt::format(R"(int main() {{
{}  shared = (Shared*)mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
{}  for (self = 0; self < {}; ++self) {{
    if (fork() != 0) continue;
{}    prctl(PR_SET_PDEATHSIG, SIGKILL);
{}    run();
  }}
  int status = -1;
  {}
  if (!WIFEXITED(status)) printf("could not run: a process was ended by: %s\n", strsignal(WTERMSIG(status)));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}}
)",
                       opening_, indented(before, "  "), script_.processes.size(), indented(in_child, "    "),
                       indented(time_limit(), "    "), waiting);
  }

  const Script& script_;
  std::string opening_;  // of main
  bool forks_;
  VariableNames variable_names_;
};

}  // namespace

std::set<int> gpus_selected_by(const Script& script) {
  std::set<int> gpus;
  for (const Step& step : script.steps) {
    const Call* call = step.as<Call>();
    const bool selects = call != nullptr && call->function == "cudaSetDevice" && !call->arguments.empty();
    const auto* gpu = selects ? std::get_if<Number>(&call->arguments[0]) : nullptr;
    if (gpu != nullptr && gpu->value >= 0 && gpu->value < most_gpus) gpus.insert(static_cast<int>(gpu->value));
  }
  return gpus.empty() ? std::set{0} : gpus;
}

Program program_of(const Script& script, const fs::path& sources, const std::vector<std::string>& remarks,
                   const std::string& architecture, const NeededGpus& needed) {
  const std::string guard = guard_for(script, needed);
  const bool makes_files = has_interprocess_events(script);
  const std::string opening = (makes_files ? "  leave_no_files();\n" : "") + guard;
  // One name for each variable is easier to follow, unless it keeps many lines from becoming a loop.
  const Composer plain{script, opening, false};
  const Composer looped{script, opening, true};
  const auto length = [](const Composer& one) { return split(one.body(), '\n').size(); };
  const Composer& composer = length(looped) + lines_worth_a_loop < length(plain) ? looped : plain;
  Support support = support_for(script, sources, !guard.empty());
  support.headers.merge(composer.headers());
  const std::string command = fmt::format("nvcc -cudart shared{} repro.cu -o repro{}{}",
                                          support.has_kernels ? " -arch=" + shell_word(architecture) : "",
                                          support.headers.contains("thread") ? " -lpthread" : "",
                                          makes_files                           ? flags_to_leave_no_files
                                          : support.headers.contains("dlfcn.h") ? " -ldl"
                                                                                : "");
  std::string text = as_c_comment(command + " && ./repro") + "\n";
  for (const auto& remark : remarks) text += comment(remark);
  text += comment(script.has_finding()
                      ? "Exits 1 if it sees that failure, 0 if it does not, and 2 if it cannot get that far."
                  : script.calls(Helper::print_times)
                      ? "Prints how long each timed part takes. Exits 2 if it cannot get that far, and else 0."
                      : "Exits 1 if a check fails, 0 if none does, and 2 if it cannot get that far.");
  for (const auto& header : support.headers) text += "#include <" + header + ">\n";
  return {text + "\n" + support.code + composer.body(), command};
}

}  // namespace cts::script
