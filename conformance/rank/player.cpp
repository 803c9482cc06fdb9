#include "rank/player.hpp"

#include <dlfcn.h>

#include <mutex>
#include <set>
#include <thread>

#include "base/text.hpp"
#include "kit/calls.hpp"
#include "kit/declaration.hpp"
#include "kit/nvml.hpp"
#include "rank/calls/recorder.hpp"
#include "rank/calls/replayer.hpp"
#include "rank/driver_log.hpp"
#include "rank/layers.hpp"
#include "rank/libraries.hpp"
#include "rank/rank_channel.hpp"

namespace cts {
namespace {

using script::SyncKind;

const Case& case_named(const std::string& id) {
  const auto& cases = Case::all();
  const auto found = std::ranges::find_if(cases, [&](const Case* one) { return one->id == id; });
  if (found == cases.end()) fail("the rank program has no case {}", id);
  const std::string allowed = environment(only_case_variable);
  if (!allowed.empty() && allowed != id) fail("this rank was started for {} alone", allowed);
  return **found;
}

void select_gpu(int gpu) { CTS_ALLOCATE(cudaSetDevice(gpu)); }

// A role that first waits for another would otherwise do this afterwards, and not side by side with it. If it fails, so
// does the role's first call.
void initialise_driver(Rank& rank) {
  rank.step("initialise the driver", Site{}, true);
  int count = 0;
  cudaGetDeviceCount(&count);
}

class SupervisedRank final : public Rank {
 public:
  explicit SupervisedRank(std::span<char*> arguments) : channel_(arguments) {}

  void play_rounds() {
    const LaunchConfig& config = channel_.config();
    if (config.replaying) replay_script();
    if (!config.library.empty()) load_cases(config.library);
    const Case* playing = nullptr;
    while (channel_.next_round()) {
      const Round& round = channel_.round();
      const std::string& id = config.subject_of(round);
      if (round.turn && id.empty()) {
        create_context();
        continue;
      }
      if (playing == nullptr || playing->id != id) {
        playing = &case_named(id);
        is_disruptive_ = playing->disruptive;
        introduce();
      }
      const Role& role = playing->roles.at(channel_.role());
      enter({role.name, keyed(config.seed, id + " " + round.label), round.pairs, config.has, config.peers, config.pci});
      role_count_ = playing->roles.size();
      passed_.clear();
      has_failed_to_release_ = false;
      if (round.gpus.empty() && !playing->starts_uninitialised) initialise_driver(*this);
      const calls::TraceOutlet outlet{[&](auto line) { channel_.trace(line); },
                                      [&](auto line) { channel_.set_unfinished_step(line); }};
      recorder_.emplace(role.name, config.keeps_trace ? outlet : calls::TraceOutlet{});
      if (!round.gpus.empty()) select_gpu(round.gpus.at(channel_.role()));
      role.play(*this);
      trace_sync(SyncKind::returned);
      recorder_.reset();
      report_libraries();
      channel_.finish_round();
    }
    is_leaving_ = true;
  }

  void meet(const std::string& name, Site site) override {
    step(("meet \"" + name + "\"").c_str(), site, true);
    trace_sync(SyncKind::barrier, name);
    channel_.meet(name);
  }

  void outlast(Site site) override {
    step("wait for the other roles to return", site, true);
    channel_.outlast();
    trace_sync(SyncKind::outlast);
  }

  void may_end() override {
    trace_sync(SyncKind::may_end);
    channel_.allow_own_end();
  }

  std::string await_end(const std::string& role, Site site) override {
    step(("wait for the end of " + role).c_str(), site, true);
    std::string ending = channel_.await_end(role);
    trace_sync(ending == "SIGKILL" ? SyncKind::await_kill : SyncKind::await_exit, role);
    return ending;
  }

  void send_descriptor(const std::string& name, const std::string& role, int number, Site site) override {
    step(("send the descriptor \"" + name + "\"").c_str(), site, true);
    if (recorder_) recorder_->record_sent_descriptor(name + " for " + role, number);
    channel_.send_descriptor(name, role, number);
  }

  Descriptor receive_descriptor(const std::string& name, Site site) override {
    step(("receive the descriptor \"" + name + "\"").c_str(), site, true);
    Descriptor received = channel_.receive_descriptor(name);
    if (recorder_) recorder_->record_received_descriptor(name + " for " + role(), received.get());
    return received;
  }

  void step(const char* text, Site site, bool /*listed*/) override {
    const std::lock_guard lock{mutex_};
    channel_.set_step(text, site.text());
    report_libraries();
  }

  // A case makes a call that is meant to wait for a held stream on a thread of its own.
  void note_call(const std::string& function) override {
    if (std::this_thread::get_id() == main_thread_) channel_.set_call(function);
    if (!function.empty()) driver_log_.begin_call();
  }

  void note_latch(LatchStep step) override { channel_.note_latch(step); }

  [[nodiscard]] bool is_leaving() const override { return is_leaving_; }

  [[nodiscard]] bool is_hurried() const override { return channel_.config().is_hurried; }

  [[nodiscard]] Room room() const override {
    Room found{channel_.config().context_bytes, role_count_ - 1};
    for (int gpu = 0; channel_.config().nvml_reads_memory && gpu < gpus(); ++gpu) {
      const auto has_it = [gpu](Pair one) { return one.source == gpu || one.destination == gpu; };
      if (!pairs().empty() && std::ranges::none_of(pairs(), has_it)) continue;
      const auto free = nvml::free_memory_of(pci(gpu));
      if (!free) return {found.context_bytes, found.other_roles};
      found.least_free = std::min(*free, found.least_free.value_or(*free));
    }
    return found;
  }

  void write(Record record) override {
    const std::lock_guard lock{mutex_};
    report_libraries();
    auto* check = record.as<record::Check>();
    if (check != nullptr && check->agrees && !passed_.emplace(record.pair, check->name).second) return;
    // A GPU that was faulted on purpose refuses everything from then on.
    if (record.is<record::Unreleased>() && (is_disruptive_ || std::exchange(has_failed_to_release_, true))) return;
    if (auto* blocked = record.as<record::Blocked>()) blocked->call.reason = driver_log_.reason();
    if (auto* unreleased = record.as<record::Unreleased>()) unreleased->call.reason = driver_log_.reason();
    if (check != nullptr && !check->refusal.function.empty()) check->refusal.reason = driver_log_.reason();
    channel_.write(std::move(record));
  }

 private:
  void post(const std::string& name, const std::string& bytes, Site site) override {
    step(("send \"" + name + "\"").c_str(), site, true);
    trace_sync(SyncKind::send, name);
    channel_.post(name, bytes);
  }

  std::string fetch(const std::string& name, Site site) override {
    step(("receive \"" + name + "\"").c_str(), site, true);
    std::string bytes = channel_.fetch(name);
    trace_sync(SyncKind::receive, name);
    return bytes;
  }

  void trace_finding(const std::string& name, const Finding& finding, bool is_observation) override {
    using script::Judgement;
    const Judgement judgement = finding.agrees ? Judgement::control : Judgement::contradiction;
    if (!recorder_) return;
    recorder_->record_check(
        {name, is_observation ? Judgement::observation : judgement, finding.wanted, finding.seen, {}, subject()},
        finding.evidence);
  }

  RefusedCall refusal_behind(const Evidence& evidence) override {
    return recorder_ ? recorder_->refusal_behind(evidence.left) : RefusedCall{};
  }

  void trace_sync(SyncKind kind, const std::string& name = "") {
    if (recorder_) recorder_->record_sync(kind, name);
  }

  void create_context() {
    const LaunchConfig& config = channel_.config();
    enter({channel_.roles().at(channel_.role()), 0, {}, config.has, config.peers, config.pci});
    role_count_ = 1;
    select_gpu(channel_.round().gpus.at(channel_.role()));
    channel_.finish_round();
  }

  [[noreturn]] void replay_script() {
    if (!environment(only_case_variable).empty()) fail("this rank was started for one case alone");
    channel_.next_round();
    introduce();
    const LaunchConfig& config = channel_.config();
    enter({config.roles.at(channel_.role()), 0, {}, config.has, config.peers, config.pci});
    calls::replay(*config.replaying, *this);
  }

  void introduce() {
    const Layers layers = loaded_layers();
    channel_.write({record::ServedBy{layers.library, layers.simulated, layers.fault}});
    libraries_.emplace();
    report_libraries();
    on_fault_fired([] { this_rank().report(record::FaultFired{}); });
  }

  void report_libraries() {
    const std::lock_guard lock{mutex_};
    if (libraries_ && !is_leaving_)
      libraries_->tell_news([this](record::Loaded loaded) { channel_.write({std::move(loaded)}); });
  }

  RankChannel channel_;
  DriverLog driver_log_;
  std::thread::id main_thread_ = std::this_thread::get_id();
  std::recursive_mutex mutex_;
  std::size_t role_count_ = channel_.config().roles.size();
  bool is_disruptive_ = false;
  bool is_leaving_ = false;
  bool has_failed_to_release_ = false;
  std::optional<LibraryWatch> libraries_;  // from the start of a case, whose journal they go to
  std::optional<calls::Recorder> recorder_;
  std::set<std::pair<std::optional<Pair>, std::string>> passed_;
};

Rank* the_rank = nullptr;

}  // namespace

Rank& this_rank() { return *the_rank; }

void set_this_rank(Rank& rank) { the_rank = &rank; }

void load_cases(const std::string& library) {
  if (dlopen(library.c_str(), RTLD_NOW) == nullptr) fail("cannot load the cases: {}", dlerror());
}

void play(std::span<char*> arguments) {
  SupervisedRank rank{arguments};
  set_this_rank(rank);
  try {
    rank.play_rounds();
  } catch (const std::exception& error) {
    rank.stop(record::Error{error.what()});
  }
  std::exit(0);  // Returning would destroy the rank before the kit's per-thread objects, which report to it.
}

}  // namespace cts
