#include "results/storage/installation.hpp"

#include "base/text.hpp"
#include "build_facts.hpp"
#include "results/judge/numbering.hpp"

namespace cts {

Installation::Installation()
    : root_(fs::read_symlink("/proc/self/exe").parent_path().parent_path()),
      cases_(read_catalogue(data("cases.json"))) {}

// In the build tree these are links, and a message should name the file that people edit.
fs::path Installation::data(std::string_view name) const {
  return fs::weakly_canonical(root_ / "share/ipc-cts" / name);
}

std::string Installation::program_hash() const {
  return sha256(sha256_of_file("/proc/self/exe") + sha256_of_file(rank_program()));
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
