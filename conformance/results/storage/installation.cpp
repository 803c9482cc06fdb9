#include "results/storage/installation.hpp"

#include "base/text.hpp"
#include "build_facts.hpp"
#include "results/judge/numbering.hpp"

namespace cts {
namespace {

// Cases have one set of ids, and claims and rules another.
void require_own_ids(const std::vector<CaseLibrary>& libraries, const Installation& bare) {
  std::map<std::string, std::string> case_owners;
  std::map<std::string, std::string> claim_owners;
  const Claims ours = read_claims(bare.data("claims"));
  for (const CaseInfo& info : bare.cases()) case_owners[info.id] = "the suite";
  for (const auto& [id, claim] : ours.by_id) claim_owners[id] = "the suite";
  for (const auto& [id, rule] : ours.rules) case_owners[id] = claim_owners[id] = "one of the suite's rules";
  for (const CaseLibrary& library : libraries) {
    const auto take = [&](auto& owners, const std::string& id, const char* kind) {
      if (const auto [owner, is_new] = owners.emplace(id, library.path); !is_new)
        fail("{}: the id of the {} {} is already taken by {}; choose another", library.path, kind, id, owner->second);
    };
    const auto own = library.claims();
    for (const auto& [id, claim] : own) take(claim_owners, id, "claim");
    for (const CaseInfo& info : library.cases) {
      take(case_owners, info.id, "case");
      for (const auto& id : info.claims) {
        if (!own.contains(id) && !ours.by_id.contains(id))
          fail("{}: {} names the claim {}, which neither the suite nor this library has", library.path, info.id, id);
      }
    }
  }
}

}  // namespace

Installation::Installation(std::vector<CaseLibrary> libraries, fs::path root)
    : root_(std::move(root)), cases_(read_catalogue(data("cases.json"))), libraries_(std::move(libraries)) {
  std::erase_if(cases_, [&](const CaseInfo& info) { return library_with(libraries_, info.id) != nullptr; });
  for (const CaseLibrary& library : libraries_) cases_.insert(cases_.end(), library.cases.begin(), library.cases.end());
}

Installation Installation::with_cases(const std::vector<std::string>& paths) {
  Installation bare;
  if (paths.empty()) return bare;
  const std::string release = trimmed(read_text(bare.data("release"), mebibyte));
  std::vector<CaseLibrary> libraries;
  for (const auto& path : paths) {
    CaseLibrary library = read_case_library(path, release);
    library.sha256 = sha256_of_file(path);
    if (!contains(paths_of(libraries), library.path)) libraries.push_back(std::move(library));
  }
  require_own_ids(libraries, bare);
  return Installation{std::move(libraries)};
}

std::string Installation::source_of(const CaseInfo& info) const {
  if (const CaseLibrary* library = library_with(libraries_, info.id)) return library->files.at(info.source);
  return read_text(data("sources") / fs::path{info.source}.lexically_relative("conformance"), mebibyte);
}

// In the build tree these are links, and a message should name the file that people edit.
fs::path Installation::data(std::string_view name) const {
  return fs::weakly_canonical(root_ / "share/ipc-cts" / name);
}

std::string Installation::program_hash() const {
  std::string hashes = sha256_of_file("/proc/self/exe") + sha256_of_file(rank_program());
  for (const CaseLibrary& library : libraries_) hashes += library.sha256;
  return sha256(hashes);
}

std::map<std::string, std::string> Installation::program_hashes() const {
  std::vector<fs::path> files = entries_of(root_ / "lib/ipc-cts");
  for (const fs::path& library : entries_of(root_ / "lib/ipc-cts/supervisor")) files.push_back(library);
  files.insert(files.end(), {program(), rank_program()});
  std::map<std::string, std::string> hashes;
  for (const auto& file : files) {
    if (fs::is_regular_file(file)) hashes[file.lexically_relative(root_)] = sha256_of_file(file);
  }
  return hashes;
}

std::string Installation::revision() const { return trimmed(try_read(data("revision")).value_or("unknown")); }

Expectations Installation::expectations(const fs::path& named_file) const {
  Expectations expectations{read_claims(data("claims")), read_deviations(data("expected") / deviations_file_name)};
  for (const CaseLibrary& library : libraries_) {
    for (const auto& [id, claim] : library.claims()) expectations.claims.by_id[id] = claim;
  }
  expectations.clients = read_clients(data("clients"));
  if (!named_file.empty()) expectations.file = read_expected(named_file, cases_, expectations.deviations);
  expectations.has_baseline = expectations.file.has_value();
  return expectations;
}

Inventory Installation::first_release() const {
  return read_inventory(Toml::read(data("checks-of-0.2.0.toml"), 1).at("existed"));
}

void Installation::match_file(Expectations& expectations, const Plan& plan) const {
  if (!expectations.file && !plan.shares_processes && !plan.exploring) {
    const auto files = read_expected_files(data("expected"), cases_, expectations.deviations, plan.platform.simulated);
    expectations.file = find_expected(files, plan.platform);
    if (!expectations.file) expectations.near_miss = nearest_miss(files, plan.platform);
  }
  if (!expectations.file) return;
  expectations.file = renumbered(std::move(*expectations.file), plan.platform, cases_);
  const Inventory first = first_release();
  if (!expectations.file->existed) expectations.file->existed = first;
  expectations.file->excuse_lines_after(plan.version, first);
}

std::string version() { return IPC_CTS_VERSION; }

fs::path default_toolkit() { return Toolkit::usual_folder(IPC_CTS_TOOLKIT); }

std::optional<Toolkit> toolkit_to_quote(const std::string& named) {
  if (!named.empty()) return Toolkit{named};
  try {
    return Toolkit{default_toolkit()};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cts
