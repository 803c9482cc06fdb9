#pragma once

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace cts {

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess() << "\"" << part << "\" is in:\n" << text;
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

class WithScratch : public testing::Test {
 protected:
  [[nodiscard]] std::string at(const std::string& name) const { return scratch_.path() / name; }

  std::string put(const std::string& name, std::string_view contents) {
    make_folder(fs::path{at(name)}.parent_path());
    write_file(at(name), contents);
    return at(name);
  }

 private:
  ScratchFolder scratch_;
};

}  // namespace cts
