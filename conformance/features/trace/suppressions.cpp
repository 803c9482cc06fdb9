#include "features/trace/suppressions.hpp"

#include <fnmatch.h>

#include "base/text.hpp"
#include "base/toml.hpp"

namespace cts::trace {

bool Suppression::matches(const std::string& broken_rule, const CallStack& stack) const {
  const auto is_on_stack = [&](const std::string& glob, std::string SourcePlace::*path) {
    return glob.empty() || std::ranges::any_of(stack.frames, [&](const SourcePlace& frame) {
             return !(frame.*path).empty() && (fnmatch(glob.c_str(), (frame.*path).c_str(), 0) == 0 ||
                                               fnmatch(("*/" + glob).c_str(), (frame.*path).c_str(), 0) == 0);
           });
  };
  return rule == broken_rule && is_on_stack(library, &SourcePlace::library) && is_on_stack(file, &SourcePlace::file);
}

Suppressions read_suppressions(const fs::path& path, const Claims& claims) {
  const Toml file = Toml::read(path, 1);
  file.allow_only({"format", "suppress"});
  Suppressions suppressions{.source = file.source()};
  const auto tables = file.find("suppress");
  for (const Toml& table : tables ? tables->items() : std::vector<Toml>{}) {
    table.allow_only({"rule", "library", "file", "reason"});
    const Suppression entry{table.at("rule").text(), table.text_or_empty("library"), table.text_or_empty("file"),
                            trimmed(table.at("reason").text()), table.place()};
    if (!claims.rules.contains(entry.rule))
      table.at("rule").refuse(fmt::format("there is no rule \"{}\"; copy the id from the finding", entry.rule));
    if (entry.reason.empty()) table.at("reason").refuse("say why the finding is accepted");
    suppressions.entries.push_back(entry);
  }
  return suppressions;
}

}  // namespace cts::trace
