#include "model/clients.hpp"

#include "base/text.hpp"
#include "base/toml.hpp"

namespace cts {
namespace {

bool is_set(const Toml& table, std::string_view key) {
  const auto value = table.find(key);
  return value && value->boolean();
}

std::vector<std::string> texts_in(const Toml& table, std::string_view key) {
  const auto value = table.find(key);
  return value ? value->texts() : std::vector<std::string>{};
}

int number_in(const Toml& table, std::string_view key) {
  const auto value = table.find(key);
  return value ? static_cast<int>(value->integer(1, 1'000'000)) : 0;
}

Reliance reliance_in(const Toml& table) {
  const auto scope = table.find("scope");
  return {table.at("claims").texts(), scope ? scope->choice<Scope>() : Scope::local, is_set(table, "needs_shm"),
          number_in(table, "shm_mib_a_gpu"), number_in(table, "shm_mib_a_host_link")};
}

Condition condition_in(const Toml& table, std::string_view key) {
  const auto condition = table.find(key);
  if (!condition) return {};
  condition->allow_only({"names", "values"});
  return {condition->at("names").texts(), texts_in(*condition, "values")};
}

class ClientFile {
 public:
  explicit ClientFile(const fs::path& path) : name_(path.stem()), root_(Toml::read(path, 1)) {
    root_.allow_only({"format", "title", "repository", "revision", "revisions", "uses", "built_on", "sets",
                      "needs_peers", "link_limits", "unchecked_without_peers", "unchecked_on_mig", "shares_a_gpu_if",
                      "checked_by_running", "features"});
  }

  [[nodiscard]] Client client() const {
    Client found{name_, root_.at("title").text(), root_.at("repository").text()};
    for (const Toml& table : root_.at("features").items()) found.features.push_back(feature(table, found.features));
    if (found.features.empty()) root_.refuse("a client needs a feature");
    found.uses = texts_in(root_, "uses");
    found.built_on = texts_in(root_, "built_on");
    if (const auto sets = root_.find("sets"))
      for (const auto& [name, value] : sets->entries()) found.sets[name] = value.text();
    if (const auto limits = root_.find("link_limits")) {
      for (const Toml& limit : limits->items()) {
        limit.allow_only({"switch", "links"});
        found.link_limits.push_back({workaround(limit.at("switch")), limit.at("links").texts()});
      }
    }
    found.unchecked_without_peers = root_.text_or_empty("unchecked_without_peers");
    found.unchecked_on_mig = root_.text_or_empty("unchecked_on_mig");
    found.checked_by_running = root_.text_or_empty("checked_by_running");
    found.shares_a_gpu_if = condition_in(root_, "shares_a_gpu_if");
    found.needs_peers = is_set(root_, "needs_peers");
    return found;
  }

 private:
  [[nodiscard]] SourceReference source(const Toml& file) const {
    const auto by_file = root_.find("revisions");
    auto revision = by_file ? by_file->find(file.text()) : std::nullopt;
    if (!revision) revision = root_.find("revision");
    if (!revision) file.refuse("no revision is given for " + file.text());
    return {root_.at("title").text(), file.text(), revision->text()};
  }

  [[nodiscard]] Workaround workaround(const Toml& table) const {
    table.allow_only({"kind", "name", "value", "also", "file"});
    Workaround found{table.at("kind").choice<WorkaroundKind>(), table.at("name").text(), table.text_or_empty("value"),
                     source(table.at("file"))};
    found.also = texts_in(table, "also");
    if (found.kind != WorkaroundKind::flag && found.value.empty()) table.refuse("only a flag may have no `value`");
    return found;
  }

  [[nodiscard]] Feature feature(const Toml& table, const std::vector<Feature>& earlier) const {
    table.allow_only({"name", "claims", "scope", "needs_shm", "part_of", "files", "opt_in", "switch", "fallback",
                      "turned_on_by", "turned_off_by", "since_driver", "tried_first", "for_clusters", "across_nodes"});
    const Reliance needs = reliance_in(table);
    Feature found{.name = table.at("name").text(),
                  .claims = needs.claims,
                  .is_opt_in = is_set(table, "opt_in"),
                  .scope = needs.scope,
                  .needs_shm = needs.needs_shm,
                  .part_of = table.text_or_empty("part_of"),
                  .turned_on_by = condition_in(table, "turned_on_by"),
                  .turned_off_by = condition_in(table, "turned_off_by"),
                  .since_driver = number_in(table, "since_driver"),
                  .is_tried_first = is_set(table, "tried_first"),
                  .is_for_clusters = is_set(table, "for_clusters"),
                  .is_across_nodes = is_set(table, "across_nodes")};
    const auto is_whole = [&](const Feature& other) { return other.name == found.part_of && other.part_of.empty(); };
    if (!found.part_of.empty() && std::ranges::none_of(earlier, is_whole))
      table.refuse("`part_of` must name an earlier feature that is part of no other");
    for (const Toml& file : table.at("files").items()) found.sources.push_back(source(file));
    if (found.claims.empty() || found.sources.empty()) table.refuse("a feature needs a claim and a file");
    if (const auto avoids = table.find("switch")) found.workaround = workaround(*avoids);
    if (const auto fallback = table.find("fallback")) {
      if (!found.workaround) table.refuse("a `fallback` needs a `switch` that selects it");
      fallback->allow_only({"claims", "scope", "needs_shm", "shm_mib_a_gpu", "shm_mib_a_host_link"});
      found.workaround->fallback = reliance_in(*fallback);
    }
    return found;
  }

  std::string name_;
  Toml root_;
};

Json reference_json(const SourceReference& source) { return {{"file", source.file}, {"revision", source.revision}}; }

}  // namespace

std::string Workaround::text() const {
  if (value.empty()) return name;
  return name + (kind == WorkaroundKind::flag ? " " : "=") + shell_word(value);
}

void to_json(Json& out, const Feature& feature) {
  out = {{"name", feature.name},
         {"claims", feature.claims},
         {"sources", Json::array()},
         {"opt_in", feature.is_opt_in},
         {"switch", nullptr}};
  for (const SourceReference& source : feature.sources) out["sources"].push_back(reference_json(source));
  if (const auto& workaround = feature.workaround) {
    out["switch"] = {{"kind", workaround->kind},
                     {"name", workaround->name},
                     {"value", workaround->value},
                     {"text", workaround->text()},
                     {"source", reference_json(workaround->source)}};
  }
}

void to_json(Json& out, const Client& client) {
  out = {
      {"name", client.name}, {"title", client.title}, {"repository", client.repository}, {"features", client.features}};
}

std::vector<Client> read_clients(const fs::path& folder) {
  std::vector<Client> clients;
  for (const auto& path : entries_of(folder)) {
    if (path.extension() == ".toml") clients.push_back(ClientFile{path}.client());
  }
  if (clients.empty()) fail("no clients found in {}; the installation is incomplete", folder.string());
  return clients;
}

}  // namespace cts
