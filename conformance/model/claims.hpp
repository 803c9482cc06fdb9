// What the documentation promises, or a client relies on, in our own words. The vendor's text is found by fingerprint
// and never stored.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/names.hpp"
#include "model/source_reference.hpp"

namespace cts {

CTS_ENUM(ClaimKind, integrity, detail, relied_on);

// A sentence in the comment above a function in a toolkit's header.
struct Citation {
  std::string function;
  std::string fingerprint;
};

struct Claim {
  std::string id{};
  ClaimKind kind = ClaimKind::integrity;
  std::string says{};
  std::vector<Citation> citations{};
  std::string guide{};                     // or the title of a section of the Programming Guide
  std::string ptx{};                       // or of the PTX ISA
  std::string document{};                  // or any other, for a user's own claim
  std::vector<SourceReference> sources{};  // or, in place of all those, the clients' code that relies on it

  // This is apart from `kind`, which an edition of the certificate may override.
  [[nodiscard]] bool is_documented() const { return sources.empty(); }
  [[nodiscard]] std::string source() const;
};

// Sentences that no case can test.
struct Untestable {
  std::string reason;
  std::vector<Citation> citations;
};

// One way to read an ambiguous passage, and what a case would observe if it were the right one.
struct Reading {
  std::string says;
  std::map<std::string, std::string> predicts;  // by the observation's name
};

struct Question {
  std::string asks;
  std::vector<Reading> readings;
};

// `forbidden` covers what the documentation calls undefined. An `advisory` is about something that it allows.
CTS_ENUM(RuleKind, forbidden, undocumented, advisory);

CTS_ENUM(FindingSeverity, note, warning, error);

// Something that a program must not do.
struct CallerRule {
  RuleKind kind = RuleKind::forbidden;
  std::string says{};
  std::vector<std::string> calls{};  // none if it holds for any call

  // Either how `trace` words a breach, or why it cannot see one.
  std::string finding{};
  std::string unseen{};
  FindingSeverity severity = FindingSeverity::error;
  std::vector<std::string> probed_by{};  // libraries that make such a call to see whether it fails
  std::vector<std::string> cached_by{};  // libraries that keep an import for later, and check it before they use it
};

struct Claims {
  std::map<std::string, Claim> by_id;
  std::vector<Untestable> untestable;
  std::map<std::string, Question> questions{};  // by the case that answers each
  std::map<std::string, CallerRule> rules{};    // by id

  // A claim that is not known, as in results from a later release, counts as one of integrity.
  [[nodiscard]] Claim find(const std::string& id) const;
};

class Toml;
void add_claims(const Toml& tables, Claims& claims);

Claims read_claims(const fs::path& folder);

}  // namespace cts
