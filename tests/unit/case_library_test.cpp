#include "model/case_library.hpp"

#include "support.hpp"

namespace cts {
namespace {

CaseLibrary library_of(const std::string& id, const std::string& claims = "format = 1\n[claims]\n") {
  return {.cases = {{.id = id, .source = "mine.cpp", .roles = {{"worker"}}}}, .files = {{"mine.toml", claims}}};
}

std::string refusal_of(const CaseLibrary& library) {
  return error_of([&] { description_of(library); });
}

TEST(CaseLibraries, AreRefusedWhenTheyAreBuiltIfTheyMakeNoSense) {
  EXPECT_NO_THROW(description_of(library_of("my.case")));
  EXPECT_TRUE(has(refusal_of({}), "declares no case"));
  EXPECT_TRUE(has(refusal_of(library_of("../my.case")), "mine.cpp: an id is"));
  EXPECT_TRUE(has(refusal_of(library_of("replay.mine")), "is for traced jobs"));
  EXPECT_TRUE(has(refusal_of({.cases = {{.id = "my.walk", .shape = Shape::walk}}}), "only `explore` walks"));
  CaseLibrary twice = library_of("my.case");
  twice.cases.push_back(twice.cases.front());
  EXPECT_TRUE(has(refusal_of(twice), "my.case is already taken"));
  const std::string no_source = "format = 1\n[claims.mine]\nkind = \"detail\"\nsays = \"So it is.\"\n";
  EXPECT_TRUE(has(refusal_of(library_of("my.case", no_source)), "mine.toml:2"));
  EXPECT_TRUE(has(refusal_of(library_of("my.case", "format = 1\n[forbidden]\n")), "forbidden"));
}

}  // namespace
}  // namespace cts
