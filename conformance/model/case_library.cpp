#include "model/case_library.hpp"

#include "base/text.hpp"
#include "base/toml.hpp"

namespace cts {
namespace {

// One line of JSON follows it. No release may change this, or the `release` in that line.
constexpr std::string_view description_mark = "\nipc-cts cases, format 1\n";

}  // namespace

CTS_DEFINE_JSON(CaseLibrary, release, cases, files, path, sha256)

std::map<std::string, Claim> CaseLibrary::claims() const {
  Claims own;
  for (const auto& [name, text] : files) {
    if (!is_named_as_toml(name)) continue;
    const Toml file = Toml::parse(text, name, 1);
    file.allow_only({"format", "claims"});
    add_claims(file.at("claims"), own);
  }
  return own.by_id;
}

std::string description_of(const CaseLibrary& library) {
  if (library.cases.empty()) fail("the library declares no case; each needs a constant of the type cts::Case");
  require_sensible(library.cases);
  for (const CaseInfo& info : library.cases) {
    if (is_replay(info.id)) fail("{}: the area `{}` is for traced jobs; choose another", info.source, replay_area);
    if (info.shape == Shape::walk) fail("{}: only `explore` walks; choose another shape", info.source);
  }
  [[maybe_unused]] const auto understood = library.claims();
  return std::string{description_mark} + to_line(library);
}

CaseLibrary read_case_library(const fs::path& path, const std::string& release) {
  const std::string bytes = read_bytes(path, 256 * mebibyte);
  const std::size_t mark = bytes.find(description_mark);
  if (mark == std::string::npos) fail("{} is no library of cases; build one with ipc_cts_add_cases", path.string());
  const std::size_t start = mark + description_mark.size();
  const Json json = Json::parse(bytes.substr(start, bytes.find('\n', start) - start), nullptr, false);
  if (!json.contains("release")) fail("{} is damaged; build it again", path.string());
  if (json["release"] != release) {
    fail("{} was built against ipc-cts {}, and this is \"{}\". Build it again, in a new folder, against this one",
         path.string(), json["release"].dump(), release);
  }
  auto library = json_as<CaseLibrary>(json, path.string());
  library.path = fs::absolute(path).lexically_normal();
  return library;
}

const CaseLibrary* library_with(const std::vector<CaseLibrary>& libraries, std::string_view id) {
  const auto has_it = [&](const CaseLibrary& library) { return find_case(library.cases, id) != nullptr; };
  const auto found = std::ranges::find_if(libraries, has_it);
  return found == libraries.end() ? nullptr : &*found;
}

std::vector<std::string> paths_of(const std::vector<CaseLibrary>& libraries) {
  std::vector<std::string> paths(libraries.size());
  std::ranges::transform(libraries, paths.begin(), &CaseLibrary::path);
  return paths;
}

}  // namespace cts
