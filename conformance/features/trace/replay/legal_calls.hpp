// Plays only what the rules allow. A job also orders its work in ways that no trace shows, so this adds the waits that
// a call needs, and refuses one that no wait would make legal.
#pragma once

#include "features/trace/replay/job_steps.hpp"
#include "rules/rules.hpp"

namespace cts::trace {

class LegalCalls {
 public:
  LegalCalls(const std::vector<JobCall>& planned, int gpus);

  rules::State state{.names_writers = true};
  JobSteps steps;

  // Gives the call's id, which is new if it has none, or 0 if it was refused. `phase` is the byte of a memset, or that
  // of bytes that count up.
  Id play(JobCall call, int phase = 0);
  void wait_for(const rules::Works& works);

  // Does all the waiting that a copy to the host needs, and gives its operation.
  std::optional<rules::Operation> prepare_read(JobCall read);

  // The model's name for what the pointer leads to, if the process still has it.
  [[nodiscard]] std::optional<rules::Key> view_of(Id pointer) const;
  // Whether a kernel on that GPU may use the pointer so.
  [[nodiscard]] bool reaches(Id pointer, int gpu, rules::Access need) const;
  // The nearest GPU that does.
  [[nodiscard]] std::optional<int> gpu_for(Id pointer, rules::Access need) const;
  // The model's name for the call's stream.
  Id stream_of(const JobCall& call);
  // One that the job does not have, and that waits for none of its work.
  Id own_stream(Id process, int gpu);

 private:
  [[nodiscard]] std::optional<rules::Operation> operation_of(const JobCall& call, int phase);
  [[nodiscard]] bool is_safe(const JobCall& call) const;
  void take_precautions(const JobCall& call);
  bool make_legal(const rules::Operation& op, int gpu);
  void follow_access(const JobCall& call);

  int gpus_;
  Id latest_;
  std::set<Id> started_;
  std::map<std::tuple<Id, int, Id>, Id> default_streams_;  // by process, GPU and name
  std::map<Id, JobCall> waits_;                            // for each of the model's streams
  std::set<std::tuple<Id, int, int>> peers_;               // a process, a GPU, and one that it reaches
  std::map<std::pair<Id, int>, rules::Access> grants_;     // by a pool or a mapping, and a GPU
};

}  // namespace cts::trace
