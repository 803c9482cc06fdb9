#pragma once

#include "system/commands.hpp"

namespace cts {

class Traces : public WithScratch {
 protected:
  const std::string mistakes = real_root + "/tests/mistakes";

  // Into a new folder each time.
  Words tracing(const Words& command, const Words& options = {"--sim", "single"}) {
    Words words{real_root + "/bin/ipc-cts", "trace", "--out", at(std::to_string(++count_))};
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    return words;
  }

  Ran trace(const Words& command, const Words& options = {"--sim", "single"}, const Environment& variables = {}) {
    return execute(tracing(command, options), variables);
  }

  [[nodiscard]] std::string folder() const { return at(std::to_string(count_)); }
  [[nodiscard]] Json report(const std::string& other = "") const {
    return read_stored_json((other.empty() ? folder() : other) + "/findings.json", 1);
  }

  [[nodiscard]] std::set<std::string> rules(bool with_notes, const std::string& other = "") const {
    std::set<std::string> found;
    for (const Json stored = report(other); const Json& finding : stored["findings"]) {
      if (with_notes || finding["severity"] != "note") found.insert(finding["rule"]);
    }
    return found;
  }

 private:
  int count_ = 0;
};

}  // namespace cts
