#include "bundle/editions.hpp"

#include "base/text.hpp"
#include "base/toml.hpp"

namespace cts {

Editions::Editions(const fs::path& file, std::vector<CaseInfo> catalogue) : catalogue_(std::move(catalogue)) {
  const Toml root = Toml::read(file, 1);
  root.allow_only({"format", "editions"});
  for (const Toml& edition : root.at("editions").items()) {
    edition.allow_only({"adds"});
    for (const Toml& id : edition.at("adds").items()) {
      const CaseInfo* info = find_case(catalogue_, id.text());
      if (info == nullptr || info->disruptive) id.refuse(id.text() + " is no case, or a disruptive one");
    }
    additions_.push_back(edition.at("adds").texts());
  }
}

std::vector<CaseInfo> Editions::required_by(int edition) const {
  if (edition < 1 || edition > newest()) {
    fail("the certificate is of edition {}, and this release knows editions 1 to {}", edition, newest());
  }
  auto cases = catalogue_;
  std::erase_if(cases, [&](const CaseInfo& info) {
    return std::none_of(additions_.begin(), additions_.begin() + edition,
                        [&](const auto& ids) { return contains(ids, info.id); });
  });
  return cases;
}

}  // namespace cts
