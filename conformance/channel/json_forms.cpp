// The JSON of what the supervisor and a rank send each other.
#include "channel/launch_config.hpp"
#include "channel/launcher_monitor_terms.hpp"
#include "channel/step_exchange.hpp"

namespace cts {

CTS_DEFINE_JSON(ReplayConfig, script, longest_wait, least_wait, finishes_work)
CTS_DEFINE_JSON(LaunchConfig, subject, roles, rounds, ranks, timeout, seed, has, peers, pci, context_bytes,
                nvml_reads_memory, is_hurried, keeps_trace, replaying, library)

CTS_DEFINE_JSON(StepRequest, step, handle)

std::string StepRequest::text() const {
  return fmt::format(R"({{"step":{},"handle":{}}})", script::line_of(step), Json(handle).dump());
}

CTS_DEFINE_JSON(StepAnswer, result, result_name, output, handle, detail, record, history)

// With no names, so that hundreds fit in one message.
void to_json(Json& out, const TimedAnswer& value) {
  out = std::tie(value.thread, value.step, value.result, value.result_name, value.output, value.began, value.ended);
}

void from_json(const Json& in, TimedAnswer& value) {
  value = {in.at(0), in.at(1), in.at(2), in.at(3), in.at(4), in.at(5), in.at(6)};
}

CTS_DEFINE_JSON(MonitorTerms, note, lifeline, inodes, variables)

}  // namespace cts
