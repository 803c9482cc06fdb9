// Turns a stack's addresses into symbols, files and lines.
#pragma once

#include <map>
#include <memory>

#include "base/json.hpp"
#include "features/trace/judge/judgement.hpp"

struct Dwfl;

namespace cts::trace {

struct SourcePlace {
  std::string library{};
  std::string symbol{};
  std::string file{};
  int line = 0;

  // As briefly as it can be told from others.
  [[nodiscard]] std::string text() const;
};
CTS_DECLARE_JSON(SourcePlace);

struct CallStack {
  SourcePlace caller{};  // the line of the user's that is nearest to the call
  std::vector<SourcePlace> frames{};
};

// What it has looked up is stored with the trace, which then reads the same where the programs are gone or rebuilt.
class Places {
 public:
  void load(const fs::path& file);
  [[nodiscard]] std::string stored_form() const;

  CallStack stack_of(const Call& call, const Log& log);

 private:
  // The functions that are inlined there come first.
  const std::vector<SourcePlace>& places_at(const Module& module, Word offset);

  std::map<std::string, std::vector<SourcePlace>> known_;
  std::map<std::string, std::shared_ptr<Dwfl>> sessions_;
};

}  // namespace cts::trace
