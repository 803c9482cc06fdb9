// Running the commands as a user would.
#pragma once

#include "base/json.hpp"
#include "base/text.hpp"
#include "ranks/process.hpp"
#include "runner/results_folder.hpp"
#include "support.hpp"

namespace cts {

using Words = std::vector<std::string>;

inline const std::string real_root = BUILD_ROOT;
inline const std::string harness_root = BUILD_ROOT "/tests/harness";

struct Ran {
  int code = -1;
  std::string text;
};

inline Ran execute(const Words& words, const Environment& variables = {}) {
  const auto [text, ending] = output_of({words, variables}, 1100);
  return {ending && ending->starts_with("exit ") ? std::stoi(ending->substr(5)) : -1, text};
}

inline Ran ipc_cts(Words words, const Environment& variables = {}) {
  words.insert(words.begin(), real_root + "/bin/ipc-cts");
  return execute(words, variables);
}

inline testing::AssertionResult ends(const Ran& ran, int code, const std::string& part = "") {
  if (ran.code != code)
    return testing::AssertionFailure() << "exit code " << ran.code << ", not " << code << ":\n" << ran.text;
  return has(ran.text, part);
}

inline Json check_named(const Json& one_case, const std::string& name) {
  for (const Json& check : one_case.at("checks")) {
    if (check.at("name") == name) return check;
  }
  return {{"status", "absent"}, {"value", "absent"}};
}

class Runs : public WithScratch {
 protected:
  // Into a new folder each time.
  Ran run(Words words, const Environment& variables = {}, const std::string& root = real_root) {
    words.insert(words.begin(), {root + "/bin/ipc-cts", "run", "--out", at(std::to_string(++count_))});
    return execute(words, variables);
  }

  [[nodiscard]] std::string folder() const { return at(std::to_string(count_)); }
  [[nodiscard]] Json results() const { return read_stored_json(folder() + "/results.json", 1); }

 private:
  int count_ = 0;
};

}  // namespace cts
