// The verdict for programs: as JSON, and in the formats of monitors.
#include "base/text.hpp"
#include "features/doctor/formats.hpp"

namespace cts {
namespace {

// In ASCII, so that it can be cut anywhere and its length is the same in bytes and in characters.
std::string on_one_line(const DoctorVerdict& answer, const std::string& text) {
  std::string line = fmt::format("{}{}{}", answer.simulated.empty() ? "" : "[simulated] ",
                                 answer.fault.empty() ? "" : "[fault injected] ", text);
  for (char& letter : line) {
    if (letter == '\n' || letter == '\t') letter = ' ';
    if (letter < ' ' || letter > '~') letter = '?';
  }
  return line;
}

class Gauges {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = fmt::format("ipc_cts_doctor_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help);
  }

  // Label values are the suite's own names and numbers, which need no escaping.
  void add(const std::string& labels, double value) {
    text_ += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", value);
  }

  // One series for each state, so that an alert never waits for a series to appear.
  template <Named Enum>
  void add_state(const std::string& labels, Enum state) {
    for (const Enum one : all_of<Enum>())
      add(fmt::format("{}state=\"{}\"", labels, name_of(one)), one == state ? 1 : 0);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

std::string pair_labels(const PairHealth& one) {
  return fmt::format(R"(source="{}",destination="{}",link="{}")", one.pair.source, one.pair.destination, one.link);
}

}  // namespace

std::string verdict_line(const DoctorVerdict& answer) {
  constexpr std::size_t longest = 80;
  constexpr std::string_view dots = "...";
  const std::string start = fmt::format("{}: ", name_of(answer.health));
  std::string line = start + on_one_line(answer, answer.gist);
  // The reason gives way to the remedy. Half a setting would do harm, so one that cannot fit is left to the full
  // report.
  const std::size_t least_kept = start.size() + on_one_line(answer, "").size() + dots.size();
  std::string remedy = answer.remedy.empty() ? "" : "; " + answer.remedy;
  if (remedy.size() > longest - least_kept) remedy = "; ipc-cts doctor has the settings";
  if (line.size() + remedy.size() > longest)
    line = line.substr(0, longest - remedy.size() - dots.size()) + std::string{dots};
  return line + remedy + "\n";
}

std::string verdict_nagios(const DoctorVerdict& answer) {
  constexpr std::array states{"OK", "WARNING", "CRITICAL", "UNKNOWN"};
  // A bar would start the performance data.
  std::string text =
      fmt::format("IPC-CTS {} - {}: {}", states.at(static_cast<std::size_t>(answer.health)), name_of(answer.health),
                  replaced(on_one_line(answer, in_plain_words(answer.reason)), "|", "/"));
  if (!answer.platform) return text + "\n";
  const auto fails = [](const PairHealth& one) { return !one.pair.one_gpu() && is_failure(one.status); };
  const auto& pairs = answer.pairs;
  return text + fmt::format(" | gpus={} failing_pairs={} slow_pairs={}\n", answer.platform->gpu_count(),
                            std::ranges::count_if(pairs, fails),
                            std::ranges::count_if(pairs, std::mem_fn(&PairHealth::is_slow)));
}

std::string verdict_prometheus(const DoctorVerdict& answer) {
  Gauges gauges;
  gauges.begin("verdict", "1 for the verdict on this node.");
  gauges.add_state("", answer.health);
  gauges.begin("simulated", "1 if the machine was simulated or a fault was injected.");
  gauges.add("", answer.simulated.empty() && answer.fault.empty() ? 0 : 1);
  gauges.begin("peer_access", "1 for the state of peer access.");
  gauges.add_state("", answer.peer_access);
  gauges.begin("gpus", "The GPUs that CUDA shows; absent if it did not start.");
  if (answer.platform) gauges.add("", answer.platform->gpu_count());
  gauges.begin("client", "1 for the status of each client.");
  for (const ClientAdvice& client : answer.clients)
    gauges.add_state(fmt::format("client=\"{}\",", client.name), client.status);
  gauges.begin("cause", "The place of each cause in the diagnosis, the likeliest being 1.");
  std::vector<std::string> causes;
  for (const Explanation& one : answer.diagnosis.value_or(Diagnosis{}).explanations) add_once(causes, one.cause);
  for (double place = 0; const auto& cause : causes) gauges.add(fmt::format("cause=\"{}\"", cause), ++place);
  gauges.begin("pair_works", "1 if the pair passed and 0 if it failed; absent if that was not learnt.");
  for (const PairHealth& one : answer.pairs) {
    if (one.status == Status::pass || is_failure(one.status))
      gauges.add(pair_labels(one), is_failure(one.status) ? 0 : 1);
  }
  gauges.begin("pair_bandwidth_bytes_per_second", "The best speed of a copy from the source to the destination.");
  for (const PairHealth& one : answer.pairs) {
    if (one.bandwidth) gauges.add(pair_labels(one), std::round(*one.bandwidth * 1e9));
  }
  return gauges.text();
}

// The JSON of `doctor`. Every key is there whatever went wrong.
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

Json advice_json(const ClientAdvice& client) {
  Json out{{"name", client.name},       {"title", client.title},
           {"status", client.status},   {"reason", text_or_null(client.why)},
           {"settings", Json::array()}, {"features", Json::array()}};
  out["checked_by_running"] = text_or_null(client.checked_by_running);
  for (const Workaround& setting : client.settings) out["settings"].push_back(setting.text());
  for (const FeatureAdvice& feature : client.features) {
    out["features"].push_back({{"name", feature.name},
                               {"status", feature.status},
                               {"reason", text_or_null(feature.evidence.why)},
                               {"default", feature.is_default},
                               {"avoided", feature.is_avoided},
                               {"unchecked_claims", feature.unchecked_claims}});
  }
  return out;
}

}  // namespace

std::string verdict_json(const DoctorVerdict& answer) {
  Json out{{"format", doctor_format_number},
           {"verdict", answer.health},
           {"reason", answer.reason},
           {"other_reasons", answer.other_reasons},
           {"remarks", answer.remarks},
           {"last_output", text_or_null(answer.last_output)},
           {"simulated", text_or_null(answer.simulated)},
           {"fault", text_or_null(answer.fault)},
           {"peer_access", answer.peer_access},
           {"pairs", Json::array()},
           {"sound_gpus", answer.sound_gpus ? Json(answer.sound_gpus->text()) : Json{}},
           {"clients", Json::array()},
           {"diagnosis", answer.diagnosis ? Json(*answer.diagnosis) : Json{}},
           {"platform", answer.platform ? Json(*answer.platform) : Json{}}};
  for (const PairHealth& one : answer.pairs) {
    out["pairs"].push_back({{"pair", one.pair},
                            {"link", one.link},
                            {"peers", one.are_peers},
                            {"status", one.status},
                            {"bandwidth_gbps", one.bandwidth ? Json(*one.bandwidth) : Json{}},
                            {"slow", one.is_slow}});
  }
  for (const ClientAdvice& client : answer.clients) out["clients"].push_back(advice_json(client));
  return to_document(out);
}

}  // namespace cts
