#include "base/text.hpp"
#include "results/report/formats.hpp"

namespace cts {
namespace {

Json check_json(const Check& check) {
  Json json{{"name", check.name},
            {"status", check.status},
            {"value", check.value},
            {"claim", check.claim},
            {"verdict", check.verdict}};
  for (const auto& [key, text] : {std::pair{"wanted", &check.wanted},
                                  {"detail", &check.detail},
                                  {"note", &check.note},
                                  {"rank", &check.role},
                                  {"site", &check.site}}) {
    if (!text->empty()) json[key] = *text;
  }
  if (check.pair) json["pair"] = *check.pair;
  if (check.mechanism) json["mechanism"] = *check.mechanism;
  if (check.need) json["need"] = *check.need;
  if (check.is_relied_on) json["relied_on"] = true;
  if (check.by_neighbour) json["by_neighbour"] = true;
  return json;
}

Json twin_json(const WeakenedTwin& twin) {
  Json json{{"check", twin.name()},
            {"failures", twin.failures},
            {"messages", twin.messages},
            {"pass_shows_little", twin.failures == 0}};
  if (twin.pair) json["pair"] = *twin.pair;
  return json;
}

Json row_json(const PairRow& row) {
  Json json{{"pair", row.pair},
            {"link", row.link},
            {"advertised", row.advertised},
            {"status", row.status},
            {"mechanisms", Json::object()}};
  for (const auto& [mechanism, entry] : row.cells) json["mechanisms"][name_of(mechanism)] = entry.status;
  return json;
}

Json affected_json(const AffectedClient& client) {
  Json features = Json::array();
  for (const AffectedFeature& one : client.features) {
    Json feature = one.feature;
    feature["failed_claims"] = one.claims;
    feature["cases"] = one.cases;
    feature["known_deviations_only"] = one.by_known_deviations_alone;
    features.push_back(std::move(feature));
  }
  return {{"name", client.name}, {"title", client.title}, {"features", features}};
}

Json or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

}  // namespace

Json case_json(const CaseResult& result) {
  const CaseRun& run = result.run;
  Json json{{"id", run.id},
            {"repeat", run.repeat},
            {"status", result.status},
            {"verdict", result.verdict},
            {"seconds", run.seconds},
            {"processes", run.processes},
            {"libraries", run.libraries},
            {"libcuda", or_null(run.libcuda)},
            {"layers", run.layers},
            {"fault_fired", run.fault_fired},
            {"checks", Json::array()},
            {"measurements", Json::array()},
            {"weakened_twins", Json::array()}};
  for (const Check& check : result.checks) json["checks"].push_back(check_json(check));
  for (const Measurement& one : run.measurements) {
    json["measurements"].push_back(
        {{"name", one.name}, {"value", one.number}, {"unit", one.unit}, {"low", one.low}, {"high", one.high}});
  }
  for (const WeakenedTwin& twin : run.twins) json["weakened_twins"].push_back(twin_json(twin));
  return json;
}

Json summary_json(const Results& results) {
  const Plan& plan = results.plan;
  Json json{{"format", results_format},
            {"version", plan.version},
            {"simulated", !results.simulated.empty()},
            {"simulated_machine", or_null(results.simulated)},
            {"fault", or_null(results.fault)},
            {"preload", or_null(plan.preload)},
            {"launcher", plan.launcher.empty() ? Json{} : Json(plan.launcher)},
            {"layers", results.layers},
            {"bypassed_layers", plan.bypassed},
            {"profile", plan.profile},
            {"seed", plan.seed},
            {"expected_file", or_null(results.expected_file)},
            {"newer_than_file", results.newer_than_file},
            {"nearest_file", nullptr},
            {"exit_code", static_cast<int>(results.code)},
            {"gpus_tested", results.gpus_tested},
            {"not_learnt", results.unlearnt},
            {"platform", with_paths(plan.platform)},
            {"platform_differences", Json::array()},
            {"pairs", Json::array()},
            {"affected_clients", Json::array()},
            {"diagnosis", results.diagnosis}};
  if (!plan.excluded.empty()) json["excluded"] = plan.excluded;
  for (const CaseInfo& replay : plan.replays)
    json["replays"].push_back({{"id", replay.id}, {"trace", replay.source}, {"summary", replay.summary}});
  for (const CaseLibrary& library : plan.libraries) {
    Json& entry = json["case_libraries"].emplace_back(Json{{"path", library.path}, {"sha256", library.sha256}});
    for (const CaseInfo& info : library.cases) entry["cases"].push_back(info.id);
  }
  for (const Denial& one : results.unmet) json["unmet_requirements"].push_back(one.text);
  if (const auto& miss = results.near_miss)
    json["nearest_file"] = {{"file", miss->file}, {"differences", miss->differences}};
  for (const Difference& one : results.differences)
    json["platform_differences"].push_back({{"text", one.text}, {"red", one.is_red}});
  for (const PairRow& row : results.matrix) json["pairs"].push_back(row_json(row));
  for (const AffectedClient& client : results.affected_clients)
    json["affected_clients"].push_back(affected_json(client));
  return json;
}

void write_results_json(const fs::path& path, const Results& results, const CaseSource& cases) {
  // The cases are appended one at a time: as one JSON tree, a large run would take many times the memory.
  std::string text = to_document(summary_json(results));
  text.replace(text.rfind("\n}"), std::string::npos, ",\n \"cases\": [");
  NewFile file{path};
  file.append(text);
  const char* separator = "\n  ";
  cases([&](const CaseResult& result) {
    file.append(std::exchange(separator, ",\n  ") + trimmed(to_line(case_json(result))));
  });
  file.append("\n ]\n}\n");
  file.commit();
}

}  // namespace cts
