#include "results/report/anonymiser.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <cctype>

#include "base/text.hpp"

namespace cts {
namespace {

constexpr const char* withheld = "(left out)";
constexpr std::string_view uuid_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool starts_with_uuid(std::string_view text) {
  const auto fits = [](char shape, unsigned char letter) {
    return shape == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  return text.size() >= uuid_shape.size() && std::equal(uuid_shape.begin(), uuid_shape.end(), text.begin(), fits);
}

// Anyone may name a folder inside /dev/shm.
bool is_kernel_path(std::string_view path) {
  const bool is_device =
      path.starts_with("/dev/") && path.find('/', std::string_view{"/dev/"}.size()) == std::string::npos;
  return is_device || path.starts_with("/proc/") || path.starts_with("/sys/") ||
         contains(std::array<std::string_view, 5>{"/", "/dev", "/proc", "/sys", "/etc/ld.so.preload"}, path);
}

std::string without_own_paths(std::string text) {
  constexpr std::string_view before_a_path = " \t\n\"'`(=:,~";
  for (auto at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    if (at > 0 && before_a_path.find(text[at - 1]) == std::string::npos) continue;
    std::string path = text.substr(at, text.find_first_of(" \t\n\"'`):,;", at) - at);
    if (path.ends_with('.')) path.pop_back();
    if (!is_kernel_path(path)) text.replace(at, path.size(), "<path>");
  }
  return text;
}

std::string without_word(std::string text, const std::string& word) {
  constexpr std::string_view stand_in = "<name>";
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at > 0 && is_letter(at - 1)) || is_letter(at + word.size())) continue;
    text.replace(at, word.size(), stand_in);
    at += stand_in.size() - 1;
  }
  return text;
}

// By its usual name, with nothing but a version after it.
bool is_cuda_library(std::string_view file) {
  const std::string_view stem = file.substr(0, file.find_last_not_of("0123456789.") + 1);
  return stem == "libcudart.so" || stem == "libcuda.so";
}

bool is_longer(const std::string& one, const std::string& other) { return one.size() > other.size(); }

// Its switches stay, and so does the name of one of the suite's own machines.
std::string machine_without_name(const std::string& machine) {
  const std::string name = machine.substr(0, machine.find(','));
  return is_named_as_toml(name) ? "machine.toml" + machine.substr(name.size()) : machine;
}

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth.
void clear_places(Json& json, Anonymiser& anonymiser) {
  if (json.is_string()) json = anonymiser.without_places(json.get<std::string>());
  if (!json.is_structured()) return;
  for (Json& part : json) clear_places(part, anonymiser);
}

template <class Value>
Value cleared(const Value& value, Anonymiser& anonymiser) {
  Json json = value;
  clear_places(json, anonymiser);
  return json.get<Value>();
}

}  // namespace

std::vector<std::string> names_around(const fs::path& folder, const Plan& plan) {
  utsname system{};
  uname(&system);
  std::vector<std::string> names;
  for (const std::string& host : {plan.node, std::string{system.nodename}})
    names.insert(names.end(), {host, host.substr(0, host.find('.'))});
  struct stat status {};
  checked(stat(folder.c_str(), &status), "examine " + folder.string());
  for (const uid_t user : {status.st_uid, getuid()}) {
    const passwd* entry = getpwuid(user);
    if (user != 0 && entry != nullptr) names.emplace_back(entry->pw_name);
  }
  return names;
}

Anonymiser::Anonymiser(std::vector<std::string> names) : names_(std::move(names)) {
  std::erase(names_, "");
  std::ranges::sort(names_, is_longer);
}

std::string Anonymiser::library(const std::string& path) {
  std::string file = fs::path{path}.filename();
  if (file.empty() || is_cuda_library(file) || file.starts_with("libipc-cts-")) return file;
  add_once(library_paths_, path);
  std::ranges::sort(library_paths_, is_longer);
  return libraries_.emplace(layer_name(file), fmt::format("layer-{}.so", libraries_.size() + 1)).first->second;
}

std::string Anonymiser::without_uuids(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!starts_with_uuid(std::string_view{text}.substr(at))) continue;
    const std::string number = fmt::format("unnamed-{}", uuids_.size() + 1);
    text.replace(at, uuid_shape.size(), uuids_.emplace(text.substr(at, uuid_shape.size()), number).first->second);
  }
  return text;
}

std::string Anonymiser::without_places(std::string text) {
  for (const auto& path : library_paths_) text = replaced(text, path, libraries_.at(layer_name(path)));
  return without_uuids(without_own_paths(std::move(text)));
}

std::string Anonymiser::without_names(const std::string& text) {
  std::string result = without_places(text);
  for (const auto& name : names_) result = without_word(std::move(result), name);
  return result;
}

Plan Anonymiser::anonymous(Plan plan) {
  auto preloads = libraries_in(plan.preload);
  for (auto* paths : {&preloads, &plan.platform.layers, &plan.bypassed}) {
    for (auto& path : *paths) path = library(path);
  }
  // The dynamic linker does not look in the current folder for a bare name.
  for (auto& name : preloads) name.insert(0, "./");
  plan.preload = joined(preloads, ":");
  plan.platform.libcuda = library(plan.platform.libcuda);
  if (!plan.launcher.empty()) plan.launcher = {"LAUNCHER"};
  plan.node.clear();
  plan.ctest_run.clear();
  plan.kernel_log.reset();
  plan.sim = machine_without_name(plan.sim);
  plan.platform.simulated = machine_without_name(plan.platform.simulated);
  if (!plan.topology.empty()) plan.topology = "topology.txt";
  if (!plan.expected.empty()) plan.expected = "expected.toml";
  for (CaseInfo& replay : plan.replays) replay.source = "TRACE_DIR";
  for (CaseLibrary& own : plan.libraries) own.path = "LIBRARY";
  std::string& kernel = plan.platform.host.kernel;
  kernel = kernel.substr(0, kernel.find_first_of("-+_"));  // Whoever builds a kernel chooses the rest.
  for (auto& [need, why] : plan.platform.lacks) why = without_names(why);
  return cleared(plan, *this);
}

// A reason is the owner's own words, unless it is a known deviation's.
ExpectedFile Anonymiser::anonymous(ExpectedFile file) {
  file.simulated = machine_without_name(file.simulated);
  for (const auto& name : std::exchange(file.layers, {})) file.layers.insert(library(name));
  for (auto& [key, line] : file.lines) {
    line.value = without_places(line.value);
    if (line.deviation.empty()) line.reason = is_failure(line.status) ? withheld : "";
  }
  return file;
}

Record Anonymiser::anonymous(Record record) {
  if (auto* served = record.as<record::ServedBy>()) {
    served->library = library(served->library);
    served->simulated = machine_without_name(served->simulated);
  }
  if (auto* loaded = record.as<record::Loaded>()) loaded->path = library(loaded->path);
  const auto clear_detail = [&](auto& body) {
    if constexpr (requires { body.detail; }) body.detail = without_names(body.detail);
  };
  std::visit(clear_detail, record.body);
  return cleared(record, *this);
}

script::Step Anonymiser::anonymous(const script::Step& step) { return cleared(step, *this); }

// A line of the kernel's log names processes and users.
FinalReadings Anonymiser::anonymous(FinalReadings readings) {
  if (!readings.kernel_events) return readings;
  for (KernelEvent& event : *readings.kernel_events) event.line = withheld;
  return readings;
}

}  // namespace cts
