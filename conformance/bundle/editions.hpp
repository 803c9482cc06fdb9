// The cases that a certificate requires. An edition never changes, so a bundle still verifies after cases are added.
#pragma once

#include "catalogue/cases.hpp"

namespace cts {

class Editions {
 public:
  Editions(const fs::path& file, std::vector<CaseInfo> catalogue);

  [[nodiscard]] int newest() const { return static_cast<int>(additions_.size()); }

  // In the catalogue's order.
  [[nodiscard]] std::vector<CaseInfo> required_by(int edition) const;

 private:
  std::vector<CaseInfo> catalogue_;
  std::vector<std::vector<std::string>> additions_;
};

}  // namespace cts
