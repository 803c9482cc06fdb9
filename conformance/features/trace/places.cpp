#include "features/trace/places.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <charconv>

#include "base/text.hpp"
#include "capture/file_version.hpp"
#include "features/trace/folder.hpp"
#include "features/trace/judge/kernel.hpp"

namespace cts::trace {
namespace {

std::shared_ptr<Dwfl> session_for(const std::string& path) {
  unsetenv("DEBUGINFOD_URLS");  // It would tell a server which programs these are, and wait for the answer.
  static const Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                        dwfl_offline_section_address, nullptr};
  std::shared_ptr<Dwfl> session{dwfl_begin(&callbacks), dwfl_end};
  dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  return session;
}

std::string text_or_none(const char* text) { return text == nullptr ? "" : text; }

void add_inlining_callers(Dwarf_Die* unit, Dwarf_Addr address, std::vector<SourcePlace>& places) {
  Dwarf_Die* found = nullptr;
  const int depth = dwarf_getscopes(unit, address, &found);
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> innermost{found, std::free};
  // Those scopes go on with the inlined function's own. These go on with its callers'.
  found = nullptr;
  const int count = depth > 0 ? dwarf_getscopes_die(innermost.get(), &found) : 0;
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> scopes{found, std::free};
  Dwarf_Files* files = nullptr;
  if (count <= 0 || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return;
  for (Dwarf_Die& scope : std::span{scopes.get(), static_cast<std::size_t>(count)}) {
    Dwarf_Attribute attribute{};
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line) != 0)
      continue;
    places.push_back({places[0].library, places[0].symbol, text_or_none(dwarf_filesrc(files, file, nullptr, nullptr)),
                      static_cast<int>(line)});
  }
}

std::vector<SourcePlace> look_up(Dwfl* session, const std::string& path, Word address) {
  Dwfl_Module* const module = dwfl_addrmodule(session, address);
  std::vector<SourcePlace> places{{path, module == nullptr ? "" : text_or_none(dwfl_module_addrname(module, address))}};
  Dwarf_Addr bias = 0;
  // Each unit is asked, because clang writes no table of their ranges.
  for (Dwarf_Die* unit = nullptr; module != nullptr && (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    Dwarf_Line* const line = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : nullptr;
    if (line == nullptr) continue;
    places[0].file = text_or_none(dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &places[0].line);
    add_inlining_callers(unit, address - bias, places);
    break;
  }
  return places;
}

// From lines such as:  File "train.py", line 12 in main
std::vector<SourcePlace> python_frames(const std::string& traceback) {
  constexpr std::string_view before_file = "  File \"";
  constexpr std::string_view before_line = "\", line ";
  std::vector<SourcePlace> frames;
  for (const std::string& line : split(traceback, '\n')) {
    const auto end = line.rfind(before_line);
    const auto in = line.rfind(" in ");
    if (!line.starts_with(before_file) || end == std::string::npos || end <= before_file.size() ||
        in == std::string::npos)
      continue;
    SourcePlace frame{"", line.substr(in + 4), line.substr(before_file.size(), end - before_file.size())};
    std::from_chars(line.data() + end + before_line.size(), line.data() + line.size(), frame.line);
    if (frame.file != "<shim>" && !frame.file.starts_with("<frozen")) frames.push_back(frame);
  }
  return frames;
}

// A part of Python or of a package, and so not the user's own.
bool is_installed(const std::string& path) {
  return path.find("-packages/") != std::string::npos || path.find("/lib/python3") != std::string::npos ||
         path.starts_with('<');
}

// A runtime that is linked statically, its headers' templates, and what nvcc writes around a launch.
bool is_cudas(const SourcePlace& place, const std::string& function, const std::string& kernel) {
  const std::string name = short_name(place.symbol);
  const fs::path file = fs::path{place.file}.filename();
  if (name == "backtrace" || name.find("interceptor_backtrace") != std::string::npos)
    return true;  // A sanitizer stands in for it.
  if (file == "cuda_runtime.h" || file == "device_functions.h" || place.file.ends_with(".stub.c")) return true;
  return name == function || name.ends_with(" " + function) || name.starts_with("__cuda") ||
         name.starts_with("libcudart_static") ||
         (!kernel.empty() && (place.symbol == kernel || name.find("cudaLaunch") != std::string::npos ||
                              name.find("__device_stub") != std::string::npos));
}

}  // namespace

CTS_DEFINE_JSON(SourcePlace, library, symbol, file, line)

std::string SourcePlace::text() const {
  if (!file.empty()) return fmt::format("{}:{}", fs::path{file}.filename().string(), line);
  const std::string name = fs::path{library}.filename();
  return symbol.empty() ? name : fmt::format("{} ({})", name, short_name(symbol));
}

void Places::load(const fs::path& file) try {
  known_.merge(json_as<decltype(known_)>(read_stored_json(file, trace_format).value("places", Json{}), file.string()));
} catch (const Error&) {
  // It is absent or damaged, and only saves looking again.
}

std::string Places::stored_form() const { return to_document({{"format", trace_format}, {"places", known_}}); }

const std::vector<SourcePlace>& Places::places_at(const Module& module, Word offset) {
  const std::string key = fmt::format("{} {:x} {:x}", module.path, module.version, offset);
  const bool is_here = module.version != 0 && capture::version_of_file(module.path.c_str()) == module.version;
  const auto [entry, is_new] = known_.try_emplace(key, std::vector<SourcePlace>{{module.path}});
  const bool is_bare = entry->second.size() == 1 && entry->second[0].symbol.empty();
  if ((is_new || is_bare) && is_here) {
    if (!sessions_.contains(module.path)) sessions_[module.path] = session_for(module.path);
    entry->second = look_up(sessions_[module.path].get(), module.path, offset - 1);  // The call is before the return.
  }
  return entry->second;
}

CallStack Places::stack_of(const Call& call, const Log& log) {
  CallStack stack;
  if (call.stack == 0 || call.stack > log.stacks.size()) return stack;
  const StackRecord& record = log.stacks[call.stack - 1];
  for (const capture::Frame frame : record.frames) {
    for (const SourcePlace& place : places_at(log.modules[frame.module - 1], frame.offset)) {
      stack.frames.push_back(place);
      if (is_cudas(place, log.name(call.function), log.name(call.kernel))) stack.frames.clear();
    }
  }
  if (!stack.frames.empty()) stack.caller = stack.frames.front();
  const auto python = python_frames(record.python);
  if (python.empty()) return stack;
  if (stack.caller.file.empty() || is_installed(stack.caller.library)) {
    const auto own = std::ranges::find_if_not(python, is_installed, &SourcePlace::file);
    const SourcePlace& frame = own != python.end() ? *own : python.front();
    stack.caller.file = frame.file;
    stack.caller.line = frame.line;
  }
  stack.frames.insert(stack.frames.end(), python.begin(), python.end());
  return stack;
}

}  // namespace cts::trace
