#pragma once

#include "results/report/wording.hpp"

namespace cts {

enum class JunitEnd { success, skipped, failure, error };

struct JunitTest {
  std::string area;
  std::string name;
  double seconds = 0;
  JunitEnd end = JunitEnd::success;
  std::string message{};
  std::string text{};
  std::string log{};
};

// The banners begin the text of each failure. A property with no value is left out.
std::string junit_suite(const std::string& name, const std::vector<JunitTest>& tests,
                        const std::vector<std::string>& banners, const Fields& properties);

}  // namespace cts
