#include "base/text.hpp"
#include "features/ctest/steps.hpp"

namespace cts {
namespace {

std::string cmake_string(const std::string& text) {
  return '"' + replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "$", "\\$") + '"';
}

bool spells_out(const std::string& pattern, const CaseInfo& info) {
  return pattern.find(info.id.substr(info.area().size() + 1)) != std::string::npos;
}

// CMake's conditions, so that the patterns mean what they mean to ctest. One that matches a whole area names no case.
void add_ways_to_ask_for(const CaseInfo& info, const CtestRequest& request, std::vector<std::string>& conditions) {
  for (const auto& pattern : request.names) {
    const std::string matches = fmt::format(R"("{}" MATCHES {})", info.id, cmake_string(pattern));
    conditions.push_back(spells_out(pattern, info) ? matches
                                                   : fmt::format(R"(({} AND NOT "{}." MATCHES {}))", matches,
                                                                 info.area(), cmake_string(pattern)));
  }
  for (const auto& pattern : request.labels) {
    for (const Profile profile : all_of<Profile>()) {
      if (profile >= info.profile)
        add_once(conditions, fmt::format(R"("{}" MATCHES {})", name_of(profile), cmake_string(pattern)));
    }
  }
}

std::string labels_of(const CaseInfo& info) {
  std::vector<std::string> labels{info.area()};
  for (const Profile profile : all_of<Profile>()) {
    if (profile >= info.profile) labels.push_back(name_of(profile));
  }
  return joined(labels, ";");
}

}  // namespace

std::string test_declarations(const Installation& installation, const std::vector<CaseInfo>& replays,
                              const CtestOptions& options) {
  const Profile asked = options.asked.profile;
  const std::string command = fmt::format("{} ctest --out {} --run {}", cmake_string(installation.program()),
                                          cmake_string(options.folder), random_name());
  // The supervisor keeps the deadlines. ctest's own limit would cut a sweep short that is recovering from hangs.
  const auto test = [&](const std::string& name, const std::string& step, const std::string& properties) {
    return fmt::format("add_test({0} {1} {2})\nset_tests_properties({0} PROPERTIES TIMEOUT 86400 {3})\n", name, command,
                       step, properties);
  };
  const CtestRequest request = request_to_ctest();
  std::vector<std::string> conditions{request.reruns_failed ? "1" : "0"};
  std::string within;
  std::string beyond;
  std::vector<CaseInfo> cases = installation.cases();
  cases.insert(cases.end(), replays.begin(), replays.end());
  for (const CaseInfo& info : cases) {
    if (options.only_own && library_with(installation.libraries(), info.id) == nullptr) continue;
    if (info.disruptive) {
      if (std::ranges::any_of(request.names, [&](const auto& one) { return spells_out(one, info); }))
        fail("ctest runs no disruptive case. Use `ipc-cts run {} --disruptive`", info.id);
      continue;
    }
    if (info.profile > asked) add_ways_to_ask_for(info, request, conditions);
    // Every case uses GPU 0, so one lock keeps any two off the same GPU.
    (info.profile > asked ? beyond : within) +=
        test(info.id, "case " + info.id,
             fmt::format(R"(FIXTURES_REQUIRED ipc_cts RESOURCE_LOCK gpus SKIP_RETURN_CODE 77 LABELS "{}")",
                         labels_of(info)));
  }
  std::string set_up = options.only_own ? "setup --only-own" : "setup";
  for (const CaseLibrary& library : installation.libraries()) set_up += " --cases " + cmake_string(library.path);
  const std::string prefix = options.only_own ? "ipc-cts." : "";  // among a project's other tests
  // Those beyond the profile come last, because --rerun-failed goes by a test's number.
  return test(prefix + "setup", set_up, "FIXTURES_SETUP ipc_cts") + within +
         test(prefix + "summary", "summary", "FIXTURES_CLEANUP ipc_cts") +
         fmt::format("if({})\n{}endif()\n", joined(conditions, " OR "), beyond);
}

}  // namespace cts
