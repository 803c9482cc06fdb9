// Puts operations to the rules, and keeps the breaches that a trace is sure of.
#pragma once

#include "features/trace/judge/judgement.hpp"
#include "rules/rules.hpp"

namespace cts::trace {

using rules::Bytes;
using rules::find_in;
using rules::Id;
using rules::Key;
using rules::Operation;
using rules::Rule;
using rules::Works;
using Op = rules::Kind;

// A copy this small may be of a flag, which one process sets and another polls on purpose.
inline constexpr Bytes largest_flag = 64;

// What queued work may be waiting for, unseen.
enum class Hold { none, flag_on_gpu, host };

struct WorkTraits {
  Hold hold = Hold::none;
  bool is_kernel = false;
  bool is_elementwise = false;
  bool is_flag = false;
  std::optional<rules::Touch> all_writes{};  // the pointers that a kernel may write through, if all are in one memory
};

// What a finding calls its object.
struct Subject {
  const char* noun = "memory";
  Bytes size = 0;
};

class Checker {
 public:
  explicit Checker(Judgement& judgement) : judgement_(judgement) {}

  rules::State state{.predicts = false};

  // All that follows is part of this call.
  void begin(const Call& call);
  Subject subject;
  // After either, a mistake may only follow from it: waits fail, or the program goes on with what it did not get.
  bool has_gpu_faulted = false;
  bool has_lost_an_object = false;
  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] Id process() const { return static_cast<Id>(call_.log) + 1; }
  [[nodiscard]] bool is_explained() const { return is_explained_; }

  // These give the operation its process and its number, which they return. It takes effect if the call succeeded.
  Id submit(Operation op, const WorkTraits& traits = {}, FindingSeverity at_most = FindingSeverity::error);
  Id apply(Operation op);
  [[nodiscard]] Id latest() const { return latest_; }

  template <class AnyRule>
  void report(AnyRule rule, const Works& earlier = {}, FindingSeverity at_most = FindingSeverity::error) {
    add(breach_of(id_of(rule), earlier, at_most));
  }
  [[nodiscard]] Breach breach_of(std::string rule, const Works& earlier, FindingSeverity at_most);
  void add(Breach breach);
  [[nodiscard]] const Call* call_of(Id id) const;

  // Kernels, stream values and small copies can order two processes by flags, whose values no trace has. These say
  // where that may have happened. No race is reported that such an order could have prevented.
  void note_signal();
  void note_hold(Id stream, Hold hold);
  // A stream that is destroyed leaves its hold to another name, such as a negative one for its GPU.
  void pass_hold(Id stream, Id heir);
  void note_poll();
  // For the work that was queued on it until then.
  void note_wait_for(Id stream, Time until = UINT64_MAX);
  void note_end();
  [[nodiscard]] Hold hold() const;
  // The latest wait for a shared event, and the record that it saw. They are shown with a race that they did not stop.
  void note_event_wait(const std::optional<Call>& record);
  // For work whose end the program may learn of unseen.
  void take_as_finished(const Works& works);
  // For work that has finished when this call returns, which no record marks.
  void finish_by_return(const Works& works);

  // Reports the races whose work has all finished, or at the end all that are left.
  void settle_races(bool is_the_end = false);

  // Gives whether it has forgotten anything. Memory then follows the live objects.
  bool forget_the_past();

 private:
  struct Made {
    Id id = 0;
    Call call{};
    WorkTraits traits{};
  };

  struct Activity {
    Time signalled = 0;
    Time waited = 0;
    std::map<Id, std::pair<Hold, Time>> holds{};  // of each stream, with the time of the latest
    std::vector<Call> event_wait{};
  };

  struct HeldWork {
    Id work = 0;
    Id deaf_to = 0;          // the process whose signals cannot release it
    Id ends_in_call_of = 0;  // a process that has made no call since
  };

  // It stands unless a signal comes while some of the held work is still queued.
  struct OpenRace {
    Breach breach;
    std::vector<HeldWork> held;
  };

  Id number(Operation& op, const WorkTraits& traits);
  [[nodiscard]] const Made* made(Id id) const;
  void consider(const rules::Breach& breach, const Operation& op, FindingSeverity at_most);
  void consider_race(Id earlier, const Operation& op);
  [[nodiscard]] bool is_sure_conflict(const Made& earlier, const Operation& op) const;
  [[nodiscard]] bool may_be_ordered_unseen(const Made& earlier, Hold later) const;
  [[nodiscard]] bool is_queued(const HeldWork& held) const {
    return held.ends_in_call_of != 0 || state.pending.contains(held.work);
  }
  void bound_pending_work(Id newest);

  Judgement& judgement_;
  Call call_;
  bool is_explained_ = false;
  Id latest_ = 0;
  std::vector<Made> made_;  // in order
  std::size_t next_forgetting_ = 0;
  std::map<Id, Activity> activity_;
  std::vector<OpenRace> open_races_;
  std::map<std::tuple<std::string, FindingSeverity, std::size_t, std::uint32_t, std::uint32_t, std::optional<Obstacle>>,
           std::size_t>
      places_;
  std::size_t latest_breach_ = 0;
  std::map<Id, std::size_t> early_ends_;  // the breach that each was reported in
};

}  // namespace cts::trace
