#include "base/text.hpp"
#include "calls/table.hpp"
#include "reproducer/script/program.hpp"

namespace cts::script {
namespace {

std::vector<std::string> snippets_for(const Script& script) {
  std::vector<std::string> names{"check"};
  for (const Process& process : script.processes) {
    if (process.isolation != Isolation::none) add_once<std::string>(names, "enter_namespaces");
    if (!process.visible_gpus.empty()) add_once<std::string>(names, "among_visible");
  }
  for (const Step& step : script.steps) {
    if (const Check* check = step.as<Check>())
      add_once<std::string>(names, check->judgement == Judgement::observation || check->judgement == Judgement::change
                                       ? "observe"
                                       : "expect");
    if (step.branch.number != 0) add_once<std::string>(names, step.branch.is_fork ? "in_child" : "join_threads");
    const Call* call = step.as<Call>();
    if (call == nullptr) continue;
    if (call->helper() && !calls::info_of(*call).has(calls::has_no_snippet)) add_once(names, call->function);
    if (is_driver_call(*call)) add_once<std::string>(names, "driver");
    if (call->purpose == CallPurpose::polled) add_once<std::string>(names, "poll");
    if (call->purpose == CallPurpose::watched) add_once<std::string>(names, "watch");
  }
  return names;
}

// A snippet includes another by its bare name, and a kernel's source as "kit/NAME". That loses its namespace.
void add_snippet(const fs::path& sources, const std::string& included, Support& support, std::set<fs::path>& added) {
  const fs::path file = sources / (included.starts_with("kit/") ? included : "kit/snippets/" + included);
  if (!added.insert(file).second) return;
  constexpr std::string_view include = "#include ";
  std::string code;
  for (const auto& line : split(read_text(file, mebibyte), '\n')) {
    if (!line.starts_with(include)) {
      const bool is_left_out = line == "#pragma once" || line == "namespace cts {" || line == "}  // namespace cts";
      if (!is_left_out && !(line.empty() && code.ends_with("\n\n"))) code += line + "\n";
    } else if (const std::string name = line.substr(include.size() + 1, line.size() - include.size() - 2);
               line.ends_with('>')) {
      support.headers.insert(name);
    } else {
      add_snippet(sources, name, support, added);
    }
  }
  support.code += trimmed(code) + "\n\n";
}

}  // namespace

bool has_interprocess_events(const Script& script) {
  const auto is_its_flag = [](const Argument& argument) {
    const auto* flags = std::get_if<Number>(&argument);
    return flags != nullptr &&
           (contains(flags->names, "cudaEventInterprocess") || contains(flags->names, "CU_EVENT_INTERPROCESS"));
  };
  return std::ranges::any_of(script.steps, [&](const Step& step) {
    const Call* call = step.as<Call>();
    return call != nullptr && std::ranges::any_of(call->arguments, is_its_flag);
  });
}

Support support_for(const Script& script, const fs::path& sources, bool requires_gpus) {
  Support support;
  std::set<fs::path> added;
  for (const auto& name : snippets_for(script)) add_snippet(sources, name + ".cuh", support, added);
  if (has_interprocess_events(script)) add_snippet(sources, "leave_no_files.cuh", support, added);
  if (requires_gpus) add_snippet(sources, "require_gpus.cuh", support, added);
  std::vector<std::string_view> kernels;
  for (const Step& step : script.steps) {
    const std::string_view kernel = step.as<Call>() == nullptr ? "" : calls::info_of(*step.as<Call>()).kernel;
    if (!kernel.empty()) add_once(kernels, kernel);
  }
  std::string loading;
  for (const auto kernel : kernels) loading += fmt::format("  CHECK(cudaFuncGetAttributes(&ignored, {}));\n", kernel);
  support.has_kernels = !kernels.empty();
  if (script.calls(Helper::load_kernels)) {
    support.code +=
        "// Loading a kernel at its first launch could wait for a stream that is held.\n"
        "void load_kernels() {\n  cudaFuncAttributes ignored;\n" +
        loading + "}\n\n";
  }
  return support;
}

}  // namespace cts::script
