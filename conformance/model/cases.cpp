#include "model/cases.hpp"

#include <fnmatch.h>

#include "base/text.hpp"

namespace cts {
namespace {

constexpr int catalogue_format = 1;

bool glob_matches(const std::string& glob, const CaseInfo& info) {
  return fnmatch(glob.c_str(), info.id.c_str(), 0) == 0;
}

void require_sensible_case(const CaseInfo& info) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) fail("{}: {}", info.source, rule);
  };
  require(is_case_id(info.id), "an id is <area>.<name>, in lower-case letters, digits and underscores");
  require(info.roles.empty() == (info.shape == Shape::walk), "a case needs a role, and a walk has none");
  const bool over_pairs = info.shape == Shape::every_pair || info.shape == Shape::each_link;
  require(!over_pairs || info.roles.size() <= 2, "a case over pairs has one role or two");
  require(info.shape != Shape::all_at_once || info.roles.size() == 1, "a case over all pairs at once has one role");
  for (const RoleInfo& role : info.roles) {
    const bool plain = role.isolation == Isolation::none && role.visible == Visible::all;
    require(plain || info.shape != Shape::every_pair, "a sweep's ranks swap roles, so none can be isolated");
  }
}

}  // namespace

CTS_DEFINE_JSON(RoleInfo, name, isolation, visible)
CTS_DEFINE_JSON(CaseInfo, id, summary, source, needs, shape, pairs, profile, disruptive, claims, roles, catches,
                conditional_claims, via)

bool CaseInfo::needs_own_shm() const {
  return std::ranges::all_of(roles, [](const RoleInfo& role) { return role.isolation == Isolation::pid; });
}

std::vector<Need> CaseInfo::all_needs() const {
  std::vector<Need> all = needs;
  if (shape == Shape::each_link) {
    add_once(all, Need::two_gpus);
    if (pairs == Pairs::peers) add_once(all, Need::peers);
    if (pairs == Pairs::non_peers) add_once(all, Need::non_peers);
    if (pairs == Pairs::atomics) add_once(all, Need::peer_atomics);
  }
  for (const RoleInfo& role : roles) {
    if (role.isolation == Isolation::other_user) {
      add_once(all, Need::other_user);
    } else if (role.isolation != Isolation::none) {
      add_once(all, role.isolation == Isolation::user_namespace ? Need::user_namespaces : Need::namespaces);
    }
  }
  return all;
}

bool is_case_id(std::string_view id) {
  return id.size() < 100 && id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string_view::npos &&
         std::ranges::count(id, '.') == 1 && id.front() != '.' && id.back() != '.';
}

void require_sensible(const std::vector<CaseInfo>& cases) {
  for (const CaseInfo& info : cases) {
    require_sensible_case(info);
    if (find_case(cases, info.id) != &info) fail("{}: the id {} is already taken", info.source, info.id);
  }
}

std::string catalogue_text(std::vector<CaseInfo> cases) {
  // Simple areas first, so that the first failure is the most basic one.
  static const std::vector<std::string> areas{"memory",    "driver",  "copy", "event",     "stream", "order",
                                              "pool",      "vmm",     "host", "multicast", "limits", "lifetime",
                                              "isolation", "context", "peer", "nvml",      "cost",   "explore"};
  const auto order = [](const CaseInfo& info) {
    return std::pair{std::ranges::find(areas, info.area()) - areas.begin(), info.id};
  };
  std::ranges::sort(cases, [&](const auto& one, const auto& other) { return order(one) < order(other); });
  require_sensible(cases);
  return to_document({{"format", catalogue_format}, {"cases", cases}});
}

std::vector<CaseInfo> read_catalogue(const fs::path& file) {
  return json_as<std::vector<CaseInfo>>(read_stored_json(file, catalogue_format)["cases"], file.string());
}

const CaseInfo* find_case(const std::vector<CaseInfo>& cases, std::string_view id) {
  const auto found = std::ranges::find(cases, id, &CaseInfo::id);
  return found == cases.end() ? nullptr : &*found;
}

std::vector<CaseInfo> matching(const std::vector<CaseInfo>& cases, const std::vector<std::string>& globs) {
  for (const auto& glob : globs) {
    if (std::ranges::none_of(cases, [&](const CaseInfo& info) { return glob_matches(glob, info); })) {
      fail("no case matches {}; `ipc-cts list` shows them all", shell_word(glob));
    }
  }
  std::vector<CaseInfo> found;
  std::ranges::copy_if(cases, std::back_inserter(found), [&](const CaseInfo& info) {
    return globs.empty() || std::ranges::any_of(globs, [&](const auto& glob) { return glob_matches(glob, info); });
  });
  return found;
}

std::vector<CaseInfo> select_cases(const std::vector<CaseInfo>& cases, const std::vector<std::string>& globs,
                                   Profile profile, bool disruptive) {
  auto selected = matching(cases, globs);
  std::erase_if(selected, [&](const CaseInfo& info) {
    return (info.disruptive && !disruptive) || (info.profile > profile && !contains(globs, info.id));
  });
  for (const auto& glob : globs) {
    if (std::ranges::any_of(selected, [&](const CaseInfo& info) { return glob_matches(glob, info); })) continue;
    const CaseInfo left_out = matching(cases, {glob}).front();
    fail("{} matches only cases that are left out; add {}", shell_word(glob),
         left_out.disruptive && !disruptive ? "--disruptive" : "--profile " + name_of(left_out.profile));
  }
  return selected;
}

std::vector<std::string> exclude_cases(std::vector<CaseInfo>& selected, const std::vector<CaseInfo>& cases,
                                       const std::vector<std::string>& globs) {
  std::vector<std::string> ids;
  if (globs.empty()) return ids;
  for (const CaseInfo& info : matching(cases, globs)) {
    if (std::erase_if(selected, [&](const CaseInfo& one) { return one.id == info.id; }) > 0) ids.push_back(info.id);
  }
  if (selected.empty()) fail("--exclude leaves no case to run");
  return ids;
}

}  // namespace cts
