// A library of the user's own cases, as `ipc_cts_add_cases` builds it. It carries its description as text, so that it
// can be listed, and refused, without being loaded.
#pragma once

#include <map>

#include "model/cases.hpp"
#include "model/claims.hpp"

namespace cts {

struct CaseLibrary {
  std::string release{};  // of the installation that it was built against
  std::vector<CaseInfo> cases{};
  std::map<std::string, std::string> files{};  // the text of its cases and its claims, by the names in their project
  std::string path{};
  std::string sha256{};  // The supervisor adds it, since a rank has no libcrypto.

  [[nodiscard]] std::map<std::string, Claim> claims() const;
};

CTS_DECLARE_JSON(CaseLibrary);

// What the build adds to the library's file. Throws if a declaration or a claim makes no sense.
std::string description_of(const CaseLibrary& library);

// Throws unless it was built against that release.
CaseLibrary read_case_library(const fs::path& path, const std::string& release);

// Null if none of them has the case.
const CaseLibrary* library_with(const std::vector<CaseLibrary>& libraries, std::string_view id);

std::vector<std::string> paths_of(const std::vector<CaseLibrary>& libraries);

}  // namespace cts
