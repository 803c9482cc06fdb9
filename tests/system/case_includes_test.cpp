// The build's check of what a case includes.
#include "system/commands.hpp"

namespace cts {
namespace {

using CaseIncludes = WithScratch;

TEST_F(CaseIncludes, AreTheKitTheCasesAndTheSystemsAlone) {
  put("base/text.hpp", "");
  const auto checked = [&](const std::string& header) {
    put("cases/area/one.cpp", "#include " + header + "\n");
    return execute({"cmake", "-DROOT=" + at(""), "-P", SOURCE_ROOT "/cmake/check_case_includes.cmake"});
  };
  for (const char* header : {R"("kit/memory.hpp")", R"("cases/copy/delivery.hpp")", "<sys/wait.h>", "<cuda.h>  // why"})
    EXPECT_TRUE(ends(checked(header), 0)) << header;
  for (const char* header : {R"("base/text.hpp")", "<base/text.hpp>", R"("kit/../base/text.hpp")", "<fmt/format.h>"})
    EXPECT_TRUE(ends(checked(header), 1, "one.cpp")) << header;
}

}  // namespace
}  // namespace cts
