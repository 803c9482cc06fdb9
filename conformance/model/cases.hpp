// The cases as data, for the supervisor, which cannot link them. The build writes the file from the rank program.
#pragma once

#include <string>
#include <vector>

#include "model/spelling.hpp"

namespace cts {

// Of the cases that are made from traces. No catalogue has them.
inline constexpr std::string_view replay_area = "replay";

inline bool is_replay(std::string_view id) { return id.substr(0, id.find('.')) == replay_area; }

struct RoleInfo {
  std::string name{};
  Isolation isolation = Isolation::none;
  Visible visible = Visible::all;
};

struct CaseInfo {
  std::string id{};
  std::string summary{};
  std::string source{};
  std::vector<Need> needs{};
  Shape shape = Shape::one_gpu;
  Pairs pairs = Pairs::any;
  Profile profile = Profile::standard;
  bool disruptive = false;
  std::vector<std::string> claims{};
  std::vector<RoleInfo> roles{};
  std::vector<std::string> catches{};
  std::vector<std::string> conditional_claims{};  // those among `claims` that a run may leave unchecked
  std::optional<Mechanism> via{};

  [[nodiscard]] std::string area() const { return id.substr(0, id.find('.')); }

  // Whether every role is number 1 of a PID namespace. The driver gives such a process's file the name that it gives
  // a container's, so these roles share a /dev/shm of their own.
  [[nodiscard]] bool needs_own_shm() const;

  // Those declared, and those that follow from its shape and its roles' isolation.
  [[nodiscard]] std::vector<Need> all_needs() const;
};

CTS_DECLARE_JSON(RoleInfo);
CTS_DECLARE_JSON(CaseInfo);

// Lower-case letters, digits and underscores on each side of one dot, so an id is safe as a file name.
bool is_case_id(std::string_view id);

// Both throw if a declaration makes no sense.
void require_sensible(const std::vector<CaseInfo>& cases);
std::string catalogue_text(std::vector<CaseInfo> cases);
std::vector<CaseInfo> read_catalogue(const fs::path& file);

const CaseInfo* find_case(const std::vector<CaseInfo>& cases, std::string_view id);

// The cases that match any of the globs; all, if there are none. Throws if a glob matches nothing.
std::vector<CaseInfo> matching(const std::vector<CaseInfo>& cases, const std::vector<std::string>& globs);

// As `matching`, within a profile. A case named exactly is taken whatever its profile.
std::vector<CaseInfo> select_cases(const std::vector<CaseInfo>& cases, const std::vector<std::string>& globs,
                                   Profile profile, bool disruptive);

// Takes those that match `globs` out of `selected`, and gives their ids. Throws if a glob matches none of `cases`, or
// if nothing is left.
std::vector<std::string> exclude_cases(std::vector<CaseInfo>& selected, const std::vector<CaseInfo>& cases,
                                       const std::vector<std::string>& globs);

}  // namespace cts
