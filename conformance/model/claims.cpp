#include "model/claims.hpp"

#include "base/text.hpp"
#include "base/toml.hpp"

namespace cts {
namespace {

std::vector<Citation> read_citations(const Toml& list) {
  std::vector<Citation> citations;
  for (const Toml& item : list.items()) {
    const auto parts = split(item.text(), ' ');
    if (parts.size() != 2) item.refuse("expected a function and a fingerprint, as `ipc-cts claims` prints them");
    citations.push_back({parts[0], parts[1]});
  }
  return citations;
}

std::vector<SourceReference> read_sources(const Toml& list) {
  std::vector<SourceReference> sources;
  for (const Toml& item : list.items()) {
    item.allow_only({"project", "file", "revision"});
    sources.push_back({item.at("project").text(), item.at("file").text(), item.at("revision").text()});
  }
  return sources;
}

Claim read_claim(const std::string& id, const Toml& table) {
  Claim claim{id, table.at("kind").choice<ClaimKind>(), table.at("says").text()};
  if (claim.kind == ClaimKind::relied_on) {
    table.allow_only({"kind", "says", "sources"});
    claim.sources = read_sources(table.at("sources"));
    if (claim.sources.empty()) table.refuse("a relied-on claim needs a client's file in `sources`");
    return claim;
  }
  table.allow_only({"kind", "says", "sentences", "guide", "ptx", "document"});
  if (const auto sentences = table.find("sentences")) claim.citations = read_citations(*sentences);
  claim.guide = table.text_or_empty("guide");
  claim.ptx = table.text_or_empty("ptx");
  claim.document = table.text_or_empty("document");
  if (claim.source().empty())
    table.refuse("a documented claim needs `sentences`, a `guide` or `ptx` section, or another `document`");
  return claim;
}

Question read_question(const Toml& table) {
  table.allow_only({"asks", "readings"});
  Question question{table.at("asks").text(), {}};
  for (const Toml& item : table.at("readings").items()) {
    item.allow_only({"says", "predicts"});
    Reading& reading = question.readings.emplace_back(Reading{item.at("says").text(), {}});
    for (const auto& [name, value] : item.at("predicts").entries()) reading.predicts[name] = value.text();
  }
  return question;
}

void add_rules(const Toml& tables, RuleKind kind, Claims& claims) {
  for (const auto& [id, table] : tables.entries()) {
    table.allow_only({"calls", "says", "finding", "unseen", "severity", "probed_by", "cached_by"});
    CallerRule rule{kind, table.at("says").text(), table.at("calls").texts(), table.text_or_empty("finding"),
                    table.text_or_empty("unseen")};
    if (rule.finding.empty() == rule.unseen.empty()) table.refuse("a rule needs either `finding` or `unseen`");
    if (kind != RuleKind::forbidden)
      rule.severity = kind == RuleKind::advisory ? FindingSeverity::note : FindingSeverity::warning;
    if (const auto severity = table.find("severity")) rule.severity = severity->choice<FindingSeverity>();
    if (const auto libraries = table.find("probed_by")) rule.probed_by = libraries->texts();
    if (const auto libraries = table.find("cached_by")) rule.cached_by = libraries->texts();
    if (!claims.rules.emplace(id, rule).second) table.refuse("the rule " + id + " is defined twice");
  }
}

}  // namespace

std::string Claim::source() const {
  std::vector<std::string> places;
  for (const Citation& citation : citations) add_once(places, citation.function);
  if (!guide.empty()) places.push_back("Programming Guide, \"" + guide + "\"");
  if (!ptx.empty()) places.push_back("PTX ISA, \"" + ptx + "\"");
  if (!document.empty()) places.push_back(document);
  for (const SourceReference& reference : sources) places.push_back(reference.text());
  return (is_documented() ? "" : "not documented, but relied on by ") + joined(places);
}

Claim Claims::find(const std::string& id) const {
  const auto found = by_id.find(id);
  return found == by_id.end() ? Claim{.id = id, .says = "(a claim that this release does not know)"} : found->second;
}

void add_claims(const Toml& tables, Claims& claims) {
  for (const auto& [id, table] : tables.entries()) {
    if (!claims.by_id.emplace(id, read_claim(id, table)).second) table.refuse("the claim " + id + " is defined twice");
  }
}

Claims read_claims(const fs::path& folder) {
  Claims claims;
  for (const auto& path : entries_of(folder)) {
    if (path.extension() != ".toml") continue;
    const Toml file = Toml::read(path, 1);
    file.allow_only({"format", "claims", "questions", "untestable", "forbidden", "undocumented", "advisory"});
    if (const auto tables = file.find("claims")) add_claims(*tables, claims);
    for (const RuleKind kind : all_of<RuleKind>()) {
      if (const auto tables = file.find(name_of(kind))) add_rules(*tables, kind, claims);
    }
    if (const auto questions = file.find("questions"))
      for (const auto& [id, table] : questions->entries()) claims.questions[id] = read_question(table);
    const auto untestable = file.find("untestable");
    for (const Toml& table : untestable ? untestable->items() : std::vector<Toml>{}) {
      table.allow_only({"reason", "sentences"});
      claims.untestable.push_back({table.at("reason").text(), read_citations(table.at("sentences"))});
    }
  }
  if (claims.by_id.empty()) fail("no claims found in {}; the installation is incomplete", folder.string());
  return claims;
}

}  // namespace cts
