// How a case declares itself.
#pragma once

#include "kit/rank.hpp"

namespace cts {

struct Role {
  std::string name;
  void (*play)(Rank&);
  Isolation isolation = Isolation::none;
  Visible visible = Visible::all;
};

struct Declaration {
  std::string id;
  std::vector<Need> needs{};
  Shape shape = Shape::one_gpu;
  Pairs pairs = Pairs::any;
  std::optional<Mechanism> via{};  // the column of the pair matrix until a role names another
  Profile profile = Profile::standard;
  bool disruptive = false;
  bool starts_uninitialised = false;  // Otherwise the driver is initialised before a role starts, with no context.
  std::vector<std::string> claims{};  // ending normally without a check of each is an error
  std::vector<std::string> conditional_claims{};  // checked only if something that is merely observed succeeds
  std::vector<Role> roles{};  // over a pair, the first starts on the source GPU and the second on the destination
  std::vector<std::string> catches{};
};

// A constant of this type registers a case.
struct Case : Declaration {
  const char* file;

  explicit Case(Declaration declared, Site site = Site{}) : Declaration(std::move(declared)), file(site.file) {
    all().push_back(this);
  }

  static std::vector<const Case*>& all() {
    static std::vector<const Case*> cases;
    return cases;
  }
};

}  // namespace cts
