// Writing bug reports, and building their reproducers with nothing but their own first line.
#pragma once

#include "system/commands.hpp"

namespace cts {

class Reports : public Runs {
 protected:
  Ran report(const std::string& id, const Words& more = {}, const std::string& results_folder = "",
             const Environment& variables = {}) {
    out_ = at("report " + std::to_string(++reports_));
    Words words{"report", results_folder.empty() ? folder() : results_folder, id, "--out", out_};
    words.insert(words.end(), more.begin(), more.end());
    return ipc_cts(words, variables);
  }

  [[nodiscard]] std::string written(const std::string& name) const {
    return read_text(out_ + "/" + name, 8 * mebibyte);
  }

  [[nodiscard]] std::size_t lines() const { return split(written("repro.cu"), '\n').size(); }

  [[nodiscard]] bool has_reproducer() const { return fs::exists(out_ + "/repro.cu"); }

  [[nodiscard]] Ran build() const {
    const std::string script =
        R"sh(cd "$0" && PATH=$1:$PATH && eval "$(sed -n '1s|^// \(.*\) && ./repro$|\1|p' repro.cu)")sh";
    return execute({"sh", "-c", script, out_, fs::path{NVCC}.parent_path()});
  }

  [[nodiscard]] Ran replay(const std::string& machine, const Environment& variables = {}) const {
    return ipc_cts({"exec", "--sim", machine, "--", out_ + "/repro"}, variables);
  }

  // The reproducer must build with no warning, make the checks that the case made, and see what the case saw.
  void expect_faithful(const std::string& id, const std::string& machine) {
    SCOPED_TRACE(id);
    run({id, "--sim", machine, "--disruptive"});
    const Json original = results()["cases"][0];
    ASSERT_TRUE(ends(report(id), 0));
    ASSERT_TRUE(has_reproducer()) << written("report.md");
    ASSERT_EQ(build().text, "");
    const Ran ran = replay(machine);
    const bool fails = original["status"] == "fail";
    EXPECT_TRUE(ends(ran, fails ? 1 : 0));
    if (fails || id.starts_with("cost.")) return;  // It ends at its finding, or has only timers.
    const std::string markdown = written("report.md");
    for (const Json& check : original["checks"]) {
      const std::string name = check["name"];
      const std::string own_name = name.substr(name.rfind('/') + 1);
      if (!has(markdown, "| " + name + " |")) continue;  // Other rounds are not replayed.
      // A script leaves out an observation that the case works out in its own code.
      if (check["status"] == "observed" && !has(written("repro.cu"), '"' + own_name + '"')) continue;
      const std::string wanted =
          check.contains("wanted") ? "wanted " + check["wanted"].get<std::string>() + ", seen " : "";
      EXPECT_TRUE(has(ran.text, fmt::format("{}: {}{}", own_name, wanted, check["value"].get<std::string>())));
    }
  }

  // The program of an installation that has lost its lib folder.
  [[nodiscard]] std::string without_simulator() const {
    const std::string root = editable_installation(at("installation"));
    fs::remove(root + "/lib");
    fs::create_directory_symlink(real_root + "/share/ipc-cts/sources", root + "/share/ipc-cts/sources");
    return root + "/bin/ipc-cts";
  }

  static Environment with_fault(const std::string& fault) {
    return {{"LD_PRELOAD", real_root + "/lib/ipc-cts/fixtures/libipc-cts-faults.so"}, {"IPC_CTS_ACTIVE_FAULT", fault}};
  }

  std::string out_;

 private:
  int reports_ = 0;
};

}  // namespace cts
