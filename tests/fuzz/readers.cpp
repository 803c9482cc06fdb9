// libFuzzer's entry point for the readers of topologies, bundles and traces. IPC_CTS_FUZZ chooses which.
#include "base/text.hpp"
#include "features/certify/checksums.hpp"
#include "features/certify/verification.hpp"
#include "features/commands.hpp"
#include "features/trace/findings.hpp"
#include "log_mending.hpp"
#include "model/topology.hpp"

namespace cts {
namespace {

void require_property(bool holds) {
  if (!holds) std::abort();
}

// Either a clear error, or a symmetric matrix of known labels.
void fuzz_topology(const std::string& input) {
  Matrix<std::string> links;
  try {
    links = parse_topology(input, "paste");
  } catch (const Error&) {
    return;
  }
  require_property(!links.empty() && links.size() <= most_gpus);
  for (std::size_t row = 0; row < links.size(); ++row) {
    require_property(links[row].size() == links.size() && links[row][row] == "X");
    for (std::size_t column = 0; column < row; ++column) {
      require_property(links[row][column] == links[column][row] && is_link_label(links[row][column]));
    }
  }
}

// The input's first line names a file of a small sound bundle, and the rest replaces it. The checksums are then made
// to fit, as a forger's would, so that the readers behind them are reached.
void fuzz_bundle(const std::string& input) {
  static const fs::path bundle = environment("IPC_CTS_FUZZ_BUNDLE");
  static const fs::path data = environment("IPC_CTS_FUZZ_DATA");
  static const Editions editions{bundle / "../required.toml"};
  static const Expectations expectations{read_claims(data / "claims"),
                                         read_deviations(data / "expected" / deviations_file_name)};
  static const auto names = files_of_bundle(bundle);
  const std::string name = input.substr(0, input.find('\n'));
  if (name != checksums_file_name && !contains(names, name)) return;
  write_checksums(bundle);
  const std::string sound = read_bytes(bundle / name, mebibyte);
  write_file(bundle / name, input.substr(std::min(name.size() + 1, input.size())));
  if (name != checksums_file_name) write_checksums(bundle);
  try {
    const auto [results, certificate, is_damaged] = verify_bundle(bundle, editions, expectations);
    require_property(!certificate.is_granted() || (results.simulated.empty() && results.code == ExitCode::green));
  } catch (const Error& error) {
    require_property(std::string_view{error.what()}.ends_with("upgrade ipc-cts"));
  }
  write_file(bundle / name, sound);
}

// The input replaces one log of a stored trace, with its checksums made to fit so that the judging is reached.
void fuzz_trace(const std::string& input) {
  static const trace::TraceFolder folder{environment("IPC_CTS_FUZZ_TRACE")};
  static const Claims claims = read_claims(fs::path{environment("IPC_CTS_FUZZ_DATA")} / "claims");
  write_file(folder.log_files().front(), capture::with_fitting_checksums(input));
  try {
    trace::Places places;
    const trace::TraceReport report = report_on({folder}, claims, {}, places);
    require_property(!screen_of(report).empty() && !page_of(report).empty());
  } catch (const Error& error) {
    require_property(std::string_view{error.what()}.ends_with("upgrade ipc-cts"));
  }
  const Platform one_gpu{.gpus = {{.free_bytes = 1024 * mebibyte}}, .peers = {{true}}};
  try {
    require_property(!make_replay({.source = environment("IPC_CTS_FUZZ_TRACE")}, one_gpu).script.steps.empty());
  } catch (const Error& error) {
    require_property(std::string_view{error.what()}.starts_with("cannot replay"));
  }
}

}  // namespace
}  // namespace cts

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::map<std::string, void (*)(const std::string&)> readers{
      {"bundle", cts::fuzz_bundle}, {"topology", cts::fuzz_topology}, {"trace", cts::fuzz_trace}};
  static const auto fuzz = readers.at(cts::environment("IPC_CTS_FUZZ"));
  fuzz({bytes, size});
  return 0;
}
