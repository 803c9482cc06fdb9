// Where the suite's parts are. The build tree and an installed tree have one layout, found from the running program.
#pragma once

#include "model/cases.hpp"
#include "model/faults.hpp"
#include "results/judge/results.hpp"
#include "toolkit/toolkit.hpp"

namespace cts {

class Installation {
 public:
  // With the user's own cases, as a plan has stored them. They win over any that a later release has given their ids.
  explicit Installation(std::vector<CaseLibrary> libraries = {}, fs::path root = own_root());

  // With those in these files, to be run. Throws if one is from another release, or if an id is taken.
  static Installation with_cases(const std::vector<std::string>& paths);

  [[nodiscard]] fs::path program() const { return root_ / "bin/ipc-cts"; }
  [[nodiscard]] fs::path rank_program() const { return root_ / "libexec/ipc-cts/ipc-cts-rank"; }
  [[nodiscard]] fs::path fixtures() const { return root_ / "lib/ipc-cts/fixtures"; }
  [[nodiscard]] fs::path trace_library() const { return root_ / "lib/ipc-cts/trace/libipc-cts-trace.so"; }
  [[nodiscard]] fs::path data(std::string_view name) const;

  [[nodiscard]] const std::vector<CaseInfo>& cases() const { return cases_; }
  [[nodiscard]] const std::vector<CaseLibrary>& libraries() const { return libraries_; }
  [[nodiscard]] std::string source_of(const CaseInfo& info) const;
  [[nodiscard]] std::vector<FaultInfo> faults() const { return read_faults(data("faults.json")); }
  [[nodiscard]] std::string program_hash() const;

  // The SHA-256 of each program and bundled library, by its path in the installation.
  [[nodiscard]] std::map<std::string, std::string> program_hashes() const;

  // The commit that this was built from, or "unknown".
  [[nodiscard]] std::string revision() const;

  // The claims, the clients and the known deviations, with the expected file if one is named.
  [[nodiscard]] Expectations expectations(const fs::path& named_file = {}) const;

  // The cases and checks of 0.2.0, whose files do not list them.
  [[nodiscard]] Inventory first_release() const;

  // Gives expectations with no file the one that matches the platform, if any does, and readies the file for this run.
  void match_file(Expectations& expectations, const Plan& plan) const;

 private:
  static fs::path own_root() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

  fs::path root_;
  std::vector<CaseInfo> cases_;
  std::vector<CaseLibrary> libraries_;
};

std::string version();
fs::path default_toolkit();

// The one that is named, or else the usual one if there is any.
std::optional<Toolkit> toolkit_to_quote(const std::string& named);

}  // namespace cts
