// The table of traced functions, against the toolkit's headers. CI has no driver that would show a wrong row.
#include <regex>

#include "base/text.hpp"
#include "capture/functions.hpp"
#include "results/storage/installation.hpp"
#include "support.hpp"

namespace cts::capture {
namespace {

// Nothing if the header has no such function.
std::optional<std::vector<std::string>> parameters_of(const std::string& symbol, const std::string& header) {
  const auto is_renamed_to = [&](const std::string& name, const std::string& target) {
    const auto at = header.find("#define " + name + " ");
    return at != std::string::npos && header.substr(at, header.find('\n', at) - at).find(target) != std::string::npos;
  };
  // The current form is declared first, under the plain name. An older one that has that symbol comes last.
  const std::string plain = symbol.substr(0, symbol.rfind("_v"));
  const bool is_current = plain != symbol ? is_renamed_to(plain, symbol) : !is_renamed_to(plain, plain + "_v");
  const std::string start = "API " + (is_current ? plain : symbol) + "(";
  const auto at = is_current ? header.find(start) : header.rfind(start);
  if (at == std::string::npos) return std::nullopt;
  const std::string list = header.substr(at + start.size(), header.find(");", at) - at - start.size());
  return list == "void" ? std::vector<std::string>{} : split(list, ',');
}

std::size_t size_of_parameter(const std::string& parameter) {
  static const std::regex wide{
      R"(\*|size_t|long long|uint64|CUdeviceptr|CUcontext|CUstream |CUevent|CUfunction|CUmemoryPool|)"
      R"(AllocationHandle |CUgraphExec|(Stream|Event|MemPool|GraphExec)_t )"};
  static const std::regex handle{R"(pc(Mem|Event)Handle(_t)? \w)"};
  if (has(parameter, "dim3")) return 12;
  return std::regex_search(parameter, handle) ? 64 : std::regex_search(parameter, wide) ? 8 : 4;
}

TEST(TracedFunctions, HaveTheParametersThatTheHeadersDeclare) {
  const std::string driver = read_text(default_toolkit() / "cuda.h", 8 * mebibyte);
  const std::string runtime = read_text(default_toolkit() / "cuda_runtime_api.h", 8 * mebibyte);
  static const std::regex stream{R"((CUstream|cudaStream_t) \w)"};
  std::size_t compared = 0;
  for (const Function& function : traced_functions()) {
    for (const std::string_view word : words_of(function.symbols)) {
      const std::string symbol{word};
      EXPECT_EQ(function_named(symbol), &function) << symbol << " has two rows";
      const auto parameters = parameters_of(symbol, symbol.starts_with("cuda") ? runtime : driver);
      if (!parameters || function.kind == Kind::unknown_order || function.kind == Kind::prefetch) continue;
      ++compared;
      ASSERT_GE(parameters->size(), function.roles.size()) << symbol;
      for (std::size_t index = 0; index < parameters->size(); ++index) {
        const std::string& parameter = (*parameters)[index];
        const bool has_role = index < function.roles.size();
        EXPECT_EQ(has_role && function.roles[index] == Role::stream, std::regex_search(parameter, stream))
            << symbol << parameter;
        if (!has_role) continue;
        EXPECT_EQ(size_of(function.roles[index]), size_of_parameter(parameter)) << symbol << parameter;
      }
    }
  }
  EXPECT_GT(compared, 170U);
}

}  // namespace
}  // namespace cts::capture
