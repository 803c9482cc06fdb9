// The options that several commands take. Each command declares the rest itself, in its feature's folder.
#pragma once

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "base/text.hpp"
#include "results/report/terminal.hpp"

namespace cts {

// A command whose answer is on the screen fails if some of that was lost.
enum class AnswerIs { on_screen, in_files };

struct Subcommand {
  CLI::App& parser;
  std::function<ExitCode()> action;
  AnswerIs answer = AnswerIs::on_screen;
};

inline const std::string requirement_list = "gpus=N or all, peers=all, links=CLASS, has=NEED";

// An empty value is usually an unset variable in a script, and must not pass for no option at all.
inline CLI::Option* add_text(CLI::App& parser, const char* name, std::string& value, const char* type,
                             const std::string& help) {
  const auto not_empty = [](const std::string& text) -> std::string {
    return text.empty() ? "the value is empty" : "";
  };
  return parser.add_option(name, value, help)->type_name(type)->check(not_empty);
}

// Not CLI11's own conversion and Range, which take "nan", read "-1" as 2^64 - 1, and from 2.4 on pass over a variable
// that is out of range.
template <class Number>
CLI::Option* add_number(CLI::App& parser, const char* name, Number& value, const char* type,
                        std::type_identity_t<std::pair<Number, Number>> range, const char* help) {
  const auto set = [name, range, &value](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc{} && end == text.data() + text.size() && value >= range.first && value <= range.second)
      return;
    throw CLI::ValidationError{
        name, fmt::format("expected a {}number from {} to {}", std::is_integral_v<Number> ? "whole " : "", range.first,
                          range.second)};
  };
  return parser.add_option_function<std::string>(name, set, help)->type_name(type);
}

template <Named Enum>
CLI::Option* add_choice(CLI::App& parser, const char* name, Enum& value, const char* help) {
  const auto set = [name, &value](const std::string& text) {
    const auto choice = named<Enum>(text);
    if (!choice) throw CLI::ValidationError{name, "expected one of " + choices_of<Enum>()};
    value = *choice;
  };
  return parser.add_option_function<std::string>(name, set, help)->type_name("NAME");
}

inline void add_globs(CLI::App& parser, std::vector<std::string>& globs) {
  parser.add_option("GLOB", globs, "Case ids, or globs such as 'event.*'");
}

inline void add_json(CLI::App& parser, bool& json) { parser.add_flag("--json", json, "Print JSON"); }

inline void add_verbose(CLI::App& parser) { parser.add_flag("--verbose", is_verbose(), "Print all the detail"); }

inline void add_results(CLI::App& parser, std::string& folder) {
  add_text(parser, "RESULTS_DIR", folder, "", "The folder that a run wrote")->required();
}

inline void add_toolkit(CLI::App& parser, std::string& folder) {
  add_text(parser, "--toolkit", folder, "DIR", "The CUDA toolkit whose headers are quoted");
}

inline void add_expected(CLI::App& parser, std::string& file) {
  add_text(parser, "--expected", file, "FILE", "Judge against this file");
}

inline CLI::Option* add_launcher(CLI::App& parser, std::vector<std::string>& launcher) {
  const auto set = [&launcher](const std::string& line) {
    launcher = shell_words(line).value_or(std::vector<std::string>{});
    if (!launcher.empty()) return;
    throw CLI::ValidationError{"--launcher",
                               "expected a command and its arguments, with closed quotes and no unset variable. Put "
                               "pipes, redirections and substitutions in a script"};
  };
  return parser.add_option_function<std::string>("--launcher", set, "Start each process with this command in front")
      ->type_name("'COMMAND ARG...'");
}

// The rest are read straight into the plan that they ask for.

inline void add_machine(CLI::App& parser, Plan& asked) {
  add_text(parser, "--topology", asked.topology, "FILE", "Label the links from the output of `nvidia-smi topo -m`");
  add_text(parser, "--sim", asked.sim, "MACHINE", "Use a simulated machine, such as pxb-4");
}

inline void add_target(CLI::App& parser, Plan& asked) {
  add_launcher(parser, asked.launcher);
  add_machine(parser, asked);
}

inline void add_timeout(CLI::App& parser, Plan& asked,
                        const char* help = "The deadline of the probe and of each round of a case (60)") {
  add_number(parser, "--timeout", asked.timeout, "SECONDS", {0.1, 86400}, help);
}

inline void add_seed(CLI::App& parser, Plan& asked, const char* help) {
  add_number(parser, "--seed", asked.seed, "N", {0, UINT64_MAX}, help);
}

inline void add_profile(CLI::App& parser, Plan& asked) {
  add_choice(parser, "--profile", asked.profile, "quick, standard (the default) or full");
}

inline void add_fault(CLI::App& parser, Plan& asked) {
  add_text(parser, "--fault", asked.fault, "NAME", "Inject a fault, to see the suite catch it");
}

inline void add_replays(CLI::App& parser, std::vector<std::string>& folders) {
  parser
      .add_option("--replay", folders,
                  "Play a traced job's sharing as a case; a trace, or a folder of them. It may be repeated")
      ->type_name("TRACE_DIR")
      ->allow_extra_args(false);
}

inline void add_libraries(CLI::App& parser, std::vector<std::string>& paths) {
  parser.add_option("--cases", paths, "Add the cases of your own that are in this library; it may be repeated")
      ->type_name("LIBRARY")
      ->delimiter(':')
      ->allow_extra_args(false);
}

inline void add_disruptive(CLI::App& parser, Plan& asked) {
  parser.add_flag("--disruptive", asked.disruptive, "Include the cases that fault a GPU or use up a resource");
}

// ctest takes no options of ours, so each of these has a variable. It then stands for the option in other commands too.
inline constexpr std::array options_with_variables{"--expected", "--profile",  "--sim", "--topology", "--timeout",
                                                   "--fault",    "--launcher", "--out", "--replay",   "--cases"};

inline std::string variable_for(const std::string& option) {
  return "IPC_CTS_" + boost::to_upper_copy(option.substr(2));
}

inline void read_variables(CLI::App& parser, const std::set<std::string>& ignored = {}) {
  for (const char* name : options_with_variables) {
    CLI::Option* option = parser.get_option_no_throw(name);
    if (option != nullptr && !ignored.contains(name)) option->envname(variable_for(name));
  }
}

// For a command that runs cases, where a variable that did nothing would mislead.
inline void refuse_other_variables(const CLI::App& parser, const std::set<std::string>& ignored = {"--out"}) {
  for (const char* name : options_with_variables) {
    if (parser.get_option_no_throw(name) != nullptr || ignored.contains(name)) continue;
    if (!environment(variable_for(name).c_str()).empty())
      fail("{} is set, and {} takes no {}; unset it", variable_for(name), parser.get_name(), name);
  }
}

// For --resume: an option that is given again must have the value that the run began with.
inline void require_unchanged(const CLI::App& parser, const char* name, bool is_same) {
  const CLI::Option* option = parser.get_option_no_throw(name);
  if (!is_same && option != nullptr && option->count() > 0)
    fail("cannot resume: {} is not as it was when that run began. Leave it out, or start a new run", name);
}

inline void require_same_target(const CLI::App& parser, const Plan& asked, const Plan& stored) {
  require_unchanged(parser, "--launcher", asked.launcher == stored.launcher);
  require_unchanged(parser, "--sim", asked.sim == stored.sim);
  require_unchanged(parser, "--topology", asked.topology == stored.topology);
}

}  // namespace cts
