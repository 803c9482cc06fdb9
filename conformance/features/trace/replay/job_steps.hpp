// A job's calls as the steps of a script. It takes them as they are, legal or not.
#pragma once

#include "calls/script.hpp"
#include "features/trace/replay/traced_job.hpp"

namespace cts::trace {

// Bytes that count up from that phase. With the call that made them up, shrinking can put a constant in their place.
script::Data counting_data(Id origin, int phase);

class JobSteps {
 public:
  // All the job's calls that may be added.
  explicit JobSteps(const std::vector<JobCall>& planned);

  // What it names must have been added. `data` is what it writes, if it makes that up.
  void add(const JobCall& call, script::Data data = {});
  // Compares what `read` reads.
  void add_comparison(const JobCall& read, script::Data wanted, script::Check check);
  // Holds the stream up for a moment before that call, which has been added.
  void delay(Id call);

  [[nodiscard]] bool has(Id id) const { return id == 0 || calls_.contains(id); }
  [[nodiscard]] const JobCall& at(Id id) const { return calls_.at(id); }
  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  // Whether a later call imports something that the process has exported.
  [[nodiscard]] bool is_awaited(Id process, Id now) const;

  // Its processes start with their contexts. It ends with the call that was added last if `ends_at_call`.
  [[nodiscard]] script::Script script(bool ends_at_call = false) const;

 private:
  using Arguments = std::vector<script::Argument>;

  [[nodiscard]] std::string ipc_function(const std::string& name) const;
  void use_memory();
  void use_pool();
  void use_vmm();
  void order();
  void transfer(script::Data data);
  void copy(script::Data data);
  void import_descriptor(const char* function, script::Type type, Arguments rest);
  script::Value pinned_source(Bytes phase);

  void check_result(std::string name, std::string claim);

  script::Call& last_call() { return std::get<script::Call>(steps_.at(last_call_).action); }
  void select_gpu();
  void make(std::string function, Arguments arguments);
  void help(script::Helper helper, Arguments arguments, std::optional<script::Variable> result = {}, Id process = 0);
  script::Address define(script::Type type, std::vector<script::Member> members);
  script::Variable spare(script::Type type);
  [[nodiscard]] script::Value pointer(Id id, Bytes offset, script::Type type = script::Type::pointer) const;
  [[nodiscard]] script::Argument stream_of(const JobCall& call) const;
  [[nodiscard]] script::Address out(script::Type type) const;
  [[nodiscard]] std::string role(Id process) const;

  std::map<Id, JobCall> calls_;
  std::map<Id, Id> last_imports_;   // by export
  std::map<Id, Id> awaited_until_;  // by process
  std::vector<Id> processes_;
  std::map<Id, int> current_gpus_;
  std::vector<std::pair<Id, int>> contexts_;
  std::set<Id> importers_;
  std::map<Id, std::pair<script::Variable, Bytes>> pinned_;
  std::map<Id, std::size_t> first_steps_;
  std::map<std::size_t, Id> delays_;  // by the step that each comes before
  std::size_t last_call_ = 0;
  std::uint64_t spares_ = 0;
  script::Steps steps_;
  JobCall call_;
};

}  // namespace cts::trace
