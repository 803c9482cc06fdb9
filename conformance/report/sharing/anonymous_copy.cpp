#include "report/sharing/anonymous_copy.hpp"

#include "base/text.hpp"
#include "judge/expected_text.hpp"

namespace cts {
namespace {

constexpr const char* withheld = "(left out by `ipc-cts share`)";

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth.
void clear_places(Json& json, Anonymiser& anonymiser) {
  if (json.is_string()) json = anonymiser.without_places(json.get<std::string>());
  if (!json.is_structured()) return;
  for (Json& part : json) clear_places(part, anonymiser);
}

template <class Value>
Value cleared(const Value& value, Anonymiser& anonymiser) {
  Json json = value;
  clear_places(json, anonymiser);
  return json.get<Value>();
}

Plan anonymous(Plan plan, Anonymiser& anonymiser) {
  auto libraries = libraries_in(plan.preload);
  for (auto& library : libraries) library = anonymiser.library(library);
  plan.preload = joined(libraries, ":");
  for (auto& layer : plan.platform.layers) layer = anonymiser.library(layer);
  plan.platform.libcuda = anonymiser.library(plan.platform.libcuda);
  if (!plan.launcher.empty()) plan.launcher = {withheld};
  plan.node.clear();
  plan.ctest_run.clear();
  plan.kernel_log.reset();
  plan.sim = fs::path{plan.sim}.filename();
  if (!plan.topology.empty()) plan.topology = "topology.txt";
  if (!plan.expected.empty()) plan.expected = "expected.toml";
  std::string& kernel = plan.platform.host.kernel;
  kernel = kernel.substr(0, kernel.find_first_of("-+_"));  // Whoever builds a kernel chooses the rest.
  for (auto& [need, why] : plan.platform.lacks) why = anonymiser.without_names(why);
  return cleared(plan, anonymiser);
}

// Comments and reasons are the owner's own words.
std::string anonymous_text(ExpectedFile file, Anonymiser& anonymiser) {
  for (auto& entry : file.lines) {
    ExpectedLine& line = entry.second;
    line.value = anonymiser.without_places(line.value);
    line.reason = is_failure(line.status) ? withheld : "";
  }
  return expected_text(file);
}

Record anonymous(Record record, Anonymiser& anonymiser) {
  if (auto* served = record.as<record::ServedBy>()) served->library = anonymiser.library(served->library);
  if (auto* loaded = record.as<record::Loaded>()) loaded->path = anonymiser.library(loaded->path);
  const auto clear_detail = [&](auto& body) {
    if constexpr (requires { body.detail; }) body.detail = anonymiser.without_names(body.detail);
  };
  std::visit(clear_detail, record.body);
  return cleared(record, anonymiser);
}

void copy_journal(const fs::path& from, const fs::path& to, Anonymiser& anonymiser) {
  auto records = read_journal(from);
  for (Record& record : records) record = anonymous(std::move(record), anonymiser);
  write_journal(to, records);
}

// A line of the kernel's log names processes and users.
FinalReadings anonymous(FinalReadings readings) {
  if (!readings.kernel_events) return readings;
  for (KernelEvent& event : *readings.kernel_events) event.line = withheld;
  return readings;
}

}  // namespace

void write_anonymous_copy(const ResultsFolder& from, const Plan& plan, std::optional<ExpectedFile> file,
                          Anonymiser anonymiser, const ResultsFolder& to) {
  const Plan shared_plan = anonymous(plan, anonymiser);
  to.begin(shared_plan, file ? anonymous_text(std::move(*file), anonymiser) : "");
  from.for_each_case(plan, [&](const CaseRun& run) {
    if (from.has_started(run.id, run.repeat))
      copy_journal(from.journal(run.id, run.repeat), to.journal(run.id, run.repeat), anonymiser);
  });
  to.write_final_readings(anonymous(from.final_readings()));
}

}  // namespace cts
