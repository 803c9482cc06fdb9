// All that `explain` can look up. It comes from the installation and a toolkit's headers, and never from a GPU.
#pragma once

#include <set>

#include "features/explain/error_causes.hpp"

namespace cts {

CTS_ENUM(Topic, call, error, (test_case, "case"), claim, rule, client);

struct Subject {
  Topic topic = Topic::call;
  std::string name{};

  auto operator<=>(const Subject&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the operator
};

struct Knowledge {
  Knowledge(const Installation& installation, std::optional<Toolkit> headers);

  // Those with this name, whatever its letters' case. A case and a claim may share one.
  [[nodiscard]] std::vector<Subject> subjects_named(const std::string& name) const;

  // The nearest first.
  [[nodiscard]] std::vector<Subject> subjects_like(const std::string& name) const;

  // Null if there is none.
  [[nodiscard]] const CudaError* error_named(const std::string& name) const;
  [[nodiscard]] const CudaError* error_numbered(int number) const;

  std::vector<CaseInfo> cases;
  std::vector<CaseLibrary> libraries;
  Expectations expectations;
  std::optional<Toolkit> toolkit;
  std::vector<CudaError> errors;
  Explanations explanations{};
  std::vector<ErrorCode> error_codes{};                         // with what the toolkit's headers say of each
  std::vector<ExpectedFile> hardware{};                         // A simulated machine's file is no evidence.
  std::map<std::string, std::vector<std::string>> callers{};    // by function: the cases whose own files call it
  std::map<std::string, std::vector<std::string>> expecters{};  // by error: those whose own files name it
  std::set<Subject> subjects{};
};

// Each run of letters, digits and underscores.
std::vector<std::string> names_in(std::string_view text);

// The names of CUDA's errors that stand in the text.
std::vector<std::string> errors_named_in(std::string_view text);

}  // namespace cts
