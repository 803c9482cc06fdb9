#include "rank/program.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "base/files.hpp"
#include "base/text.hpp"
#include "channel/launcher_monitor_terms.hpp"
#include "kit/calls.hpp"
#include "kit/declaration.hpp"
#include "model/case_library.hpp"
#include "model/faults.hpp"
#include "rank/layers.hpp"
#include "rank/libraries.hpp"
#include "rank/player.hpp"
#include "rank/probe.hpp"

namespace cts {
namespace {

std::string opening_comment(const fs::path& source) {
  std::vector<std::string> lines;
  for (const auto& line : split(read_text(source, mebibyte), '\n')) {
    if (!line.starts_with("//") || trimmed(line) == "//") break;
    lines.push_back(trimmed(line.substr(2)));
  }
  if (lines.empty()) fail("{}: a case's file must open with a comment that says what it shows", source.string());
  return joined(lines, " ");
}

// A case's summary is the comment that opens its file.
std::vector<CaseInfo> declared_cases(const fs::path& source_root) {
  std::vector<CaseInfo> cases;
  for (const Case* declared : Case::all()) {
    CaseInfo info{declared->id,      opening_comment(source_root / declared->file),
                  declared->file,    declared->needs,
                  declared->shape,   declared->pairs,
                  declared->profile, declared->disruptive,
                  declared->claims,  {},
                  declared->catches, declared->conditional_claims,
                  declared->via};
    info.claims.insert(info.claims.end(), info.conditional_claims.begin(), info.conditional_claims.end());
    for (const Role& role : declared->roles) info.roles.push_back({role.name, role.isolation, role.visible});
    cases.push_back(std::move(info));
  }
  return cases;
}

std::string describe_library(const std::string& path, const std::string& release, const fs::path& source_root,
                             std::span<char*> claims_files) {
  Case::all().clear();
  load_cases(path);
  CaseLibrary library{release, declared_cases(source_root)};
  for (const CaseInfo& info : library.cases)
    library.files[info.source] = read_text(source_root / info.source, mebibyte);
  for (const char* file : claims_files)
    library.files[fs::path{file}.lexically_proximate(source_root)] = read_text(file, mebibyte);
  return description_of(library);
}

void write_faults(const char* layer, const fs::path& file) {
  void* library = dlopen(layer, RTLD_LAZY);
  if (library == nullptr) fail("{}", dlerror());
  const auto at = reinterpret_cast<decltype(&ipc_cts_fault_description)>(dlsym(library, "ipc_cts_fault_description"));
  std::vector<FaultInfo> faults;
  while (const auto* fault = at(faults.size()))
    faults.push_back({fault->name, fault->says, fault->shows, fault->needs});
  write_file(file, to_document({{"format", 1}, {"faults", faults}}));
}

// So that `explain` knows an error by its text where there is no toolkit.
void write_error_texts(const fs::path& file) {
  std::map<int, std::string> texts;
  for (int number = cudaSuccess; number <= cudaErrorUnknown; ++number) {
    const auto error = static_cast<cudaError_t>(number);
    if (std::string_view{cudaGetErrorName(error)}.starts_with("cuda")) texts[number] = cudaGetErrorString(error);
  }
  write_file(file, to_document({{"format", 1}, {"texts", texts}}));
}

// The answer is one line, because a preloaded library may print too.
void answer_probe(bool is_wsl) {
  Json answer;
  try {
    std::optional<WslTrials> trials;
    if (is_wsl) trials.emplace();
    Platform platform = probe_cuda();
    platform.host.wsl = is_wsl;
    if (trials) trials->withdraw_what_is_refused(platform);
    probe_nvml(platform);
    probe_health(platform);
    answer["probe"]["platform"] = platform;
  } catch (const CannotStart& error) {
    answer["probe"]["problem"] = error.what();
    answer["probe"]["start_problem"] = error.problem();
  } catch (const Error& error) {
    answer["probe"]["problem"] = error.what();
  }
  fmt::print("\n{}", to_line(answer));
  std::fflush(stdout);  // before the runtime takes its time to end
}

void answer_counters(std::span<char*> addresses) {
  Json answer;
  for (const char* pci : addresses) answer["probe"]["counters"].push_back(nvml_counters_of(pci));
  fmt::print("\n{}", to_line(answer));
}

// While some process has initialised CUDA, the others start faster. This one holds no context, and is killed.
void keep_driver_initialised() {
  int count = 0;
  cudaGetDeviceCount(&count);
  pause();
}

}  // namespace

int run_rank_program(int count, char** words) try {
  if (count > 1 && words[count - 1] == monitor_flag) {
    --count;
    connect_to_monitor();
  }
  const std::span arguments{words, static_cast<std::size_t>(count)};
  const std::string_view mode = count > 1 ? words[1] : "";
  if (mode == "play") {
    play(arguments.subspan(2));
  } else if (mode == "serve" && count == 3) {
    serve(Descriptor{std::stoi(words[2])});
  } else if (mode == "probe") {
    answer_probe(count > 2 && words[2] == std::string_view{"wsl"});
  } else if (mode == "counters") {
    answer_counters(arguments.subspan(2));
  } else if (mode == "bypassed") {
    fmt::print("\n{}", to_line({{"probe", layers_bypassed_by_simulator()}}));
  } else if (mode == "keep") {
    keep_driver_initialised();
  } else if (mode == "catalogue" && count == 4) {
    write_file(words[3], catalogue_text(declared_cases(words[2])));
  } else if (mode == "describe" && count >= 6) {
    write_file(words[5], describe_library(words[2], words[3], words[4], arguments.subspan(6)));
  } else if (mode == "faults" && count == 4) {
    write_faults(words[2], words[3]);
  } else if (mode == "errors" && count == 3) {
    write_error_texts(words[2]);
  } else if (mode == "ping") {
    loaded_layers();
  } else {
    fail("this program is started by ipc-cts, not by hand");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "ipc-cts-rank: %s\n", error.what());
  return 2;
}

}  // namespace cts
