#include "base/clock.hpp"
#include "base/sockets.hpp"
#include "features/explore/walker.hpp"
#include "runner/signals.hpp"

namespace cts::explore {
namespace {

// A socket breaks when its rank ends. If the rank lives on, the error stands.
std::string ending_after(const Error& broken, Process& process) {
  if (!wait_for_end(process, seconds_to_die)) throw broken;
  if (const LauncherFault fault = process.launcher_fault(); fault != LauncherFault::none)
    fail("{}", launcher_failure(fault, *process.ending()));
  return *process.ending();
}

}  // namespace

Workers::Workers(const Installation& installation, Setting setting, int log, RecordSink sink)
    : installation_(installation), setting_(std::move(setting)), log_(log), sink_(std::move(sink)) {}

// They tear their contexts down side by side, and are gone before the next walk needs the memory.
Workers::~Workers() {
  for (auto& [id, worker] : workers_) worker.process->kill();
  for (auto& [id, worker] : workers_) wait_for_end(*worker.process, seconds_to_die);
}

void Workers::start(Id process) {
  Channel ends = make_socket_pair();
  Command command = setting_.command;
  command.words = {installation_.rank_program(), "serve", std::to_string(ends.reader.get())};
  command.inherited.push_back(ends.reader.get());
  command.output = log_;
  workers_[process] = {std::move(ends.writer), std::make_unique<Process>(command)};
}

Reply Workers::ask(Id process, const script::Step& step, double seconds) {
  send(process, step);
  return await_reply(process, step, seconds);
}

void Workers::send(Id process, const script::Step& step) {
  Worker& worker = workers_.at(process);
  StepRequest request{step};
  for (const script::Variable variable : variables_read(step)) {
    if (is_handle(variable.type)) request.handle = handles_.at(variable);
  }
  const std::vector<Descriptor> passed = std::exchange(in_transit_, {});
  try {
    send_parcel(worker.socket.get(), request.text(),
                passed.empty() ? std::vector<int>{} : std::vector{passed[0].get()});
  } catch (const Error& broken) {
    ending_after(broken, *worker.process);  // It may have said why before it ended.
  }
}

Reply Workers::await_reply(Id process, const script::Step& step, double seconds) {
  Worker& worker = workers_.at(process);
  for (RunningClock clock;;) {
    const double left = seconds - clock.seconds();
    const bool is_last_look = left <= 0;
    wait_readable({worker.socket.get(), signal_descriptor()}, std::min(left, RunningClock::seconds_between_looks));
    heed_signals();
    std::optional<Parcel> parcel;
    try {
      parcel = receive_parcel(worker.socket.get(), 0);
    } catch (const Error& broken) {
      return {.ending = ending_after(broken, *worker.process)};
    }
    if (!parcel && is_last_look) return {};
    if (!parcel) continue;
    auto answer = json_as<StepAnswer>(parse_json(parcel->text), "a rank's answer");
    if (answer.record) {
      sink_(std::move(*answer.record));
      continue;
    }
    if (!answer.handle.empty()) handles_[variables_written(step).at(0)] = answer.handle;
    in_transit_ = std::move(parcel->descriptors);
    return {std::move(answer)};
  }
}

// A dying process loses its handles before its end can be seen.
std::optional<std::string> Workers::unplanned_end() {
  for (auto& [id, worker] : workers_) {
    if (!worker.process->ending() && worker.process->is_dying()) wait_for_end(*worker.process, seconds_to_die);
    if (auto ending = worker.process->ending()) return ending;
  }
  return std::nullopt;
}

}  // namespace cts::explore
