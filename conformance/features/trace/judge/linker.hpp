// Links the records of one host's processes: each address to its memory, and each handle to its export. It gives the
// checker operations on those objects, and itself explains the calls that fail for their arguments.
#pragma once

#include "features/trace/judge/merging.hpp"
#include "features/trace/judge/objects.hpp"

namespace cts::trace {

// Both APIs number these alike.
namespace result {
inline constexpr int invalid_value = 1;
inline constexpr int out_of_memory = 2;
inline constexpr int not_initialised = 3;
inline constexpr int shutting_down = 4;
inline constexpr int invalid_device = 101;
inline constexpr int already_mapped = 208;
inline constexpr int not_peers = 217;
inline constexpr int illegal_address = 700;
inline constexpr int already_enabled = 704;
inline constexpr int too_many_peers = 711;
inline constexpr int launch_failure = 719;
inline constexpr int not_permitted = 800;
}  // namespace result

class Linker final : public MergedReader {
 public:
  Linker(Judgement& judgement, bool has_other_hosts)
      : judgement_(judgement), checker_(judgement), has_other_hosts_(has_other_hosts) {}

  void add(std::size_t log, const Record& record) override;
  void leave(std::size_t log, Time time) override;
  void end(std::size_t log, Time time) override;
  void stop_judging_work() override;
  void conclude();

 private:
  // What is known of shared memory besides the model's state.
  struct SharedMemory {
    Time allocated = 0;
    bool was_written = false;
    Bytes lowest_export = INT64_MAX;
    Call exported{};
  };

  struct Recording {
    Call call{};
    Hold hold = Hold::none;
    Id stream = 0;
  };

  // A wait for an imported event that had never been recorded.
  struct EarlyWait {
    Breach breach{};
    bool was_recorded = false;
  };

  // linker.cpp
  void enter(const Call& call);
  void dispatch();
  void explain_failure();
  void add_context();
  void destroy_context();
  void let_go_of_imports(bool has_exited, Word context = 0);
  void add_export(Id object, const Physical& physical = {});
  // Null if there is none, which is a gap or a breach.
  Export* find_export(Kind kind);
  void explain_unknown_handle();
  bool explain_peers();
  // For an import that failed.
  bool explain_by_environment(const Export& exported);
  void report_reused_handle(const Export& earlier, Bytes size);
  template <class Find>
  void explain_unknown(const char* noun, const Find& find);
  void forget_the_past();

  // link_memory.cpp
  Range& bind(Range range);
  void allocate();
  void free();
  void export_memory();
  void open();
  void explain_open(const Export& exported);
  void explain_by_exporters_end(const Export& exported);
  void close();
  void explain_unknown_address(Word address);
  void use_pool();
  void import_pool();
  void grant_pool(const Pool& pool);

  // link_vmm.cpp
  void create_physical();
  void import_physical();
  void use_physical();
  void use_addresses();
  void map(const Physical& physical);
  void use_mappings();
  void use_team(Team& team, const Physical* memory);

  // link_order.cpp
  Stream& stream();
  void use_stream();
  void destroy_stream(const Stream& stream);
  void create_event();
  void use_event();
  [[nodiscard]] bool is_capturing(Word origin) const;
  void record(Event& event, const Stream& on);
  void wait_for(const Event& event, const Stream* on);
  void queue_unknown_work();
  void wait_for_stream(const Stream& waited);
  void wait_for_context(Word context);
  void pass_through(Stream& on);
  void hand_to_host(Stream& on);
  void use_values(Stream& on);

  // link_work.cpp
  void queue_work();
  void copy(Stream& on, Word to, Word from, Bytes size);
  void touch_rows(Stream& on, Op kind, Word address, Bytes size, Word span);
  void touch(Stream& on, Op kind, Word address, Bytes size, const WorkTraits& traits);
  void prepare_access(Place place, bool writes, bool is_kernel);
  void explain_copy();
  void note_read_of_unwritten(Place source);
  bool is_between_gpus();
  void wait_for_every_gpu();
  void finish_copy();
  void launch(Stream& on);
  std::optional<rules::Touch> all_writes_of(const KernelTraits& kernel);
  bool may_end_a_range(Word address);
  void touch_arguments(Stream& on, const KernelTraits& kernel);
  void suspect_foreign(Word address);

  [[nodiscard]] const capture::Fields& fields() const { return record_->fields; }
  [[nodiscard]] Kind kind() const { return record_->head.kind; }
  [[nodiscard]] bool has_failed() const { return checker_.call().has_failed(); }
  [[nodiscard]] bool gave(int code) const { return checker_.call().result == code; }
  // No size overflows, whatever a log says.
  static Bytes bytes(Word size) { return static_cast<Bytes>(std::min(size, Word{1} << 56U)); }
  [[nodiscard]] Word context() const { return fields().context != 0 ? fields().context : self_->latest_context; }
  [[nodiscard]] Word ordinal_of(Word context) const;
  // Makes it the model's current one.
  void select_gpu(Word ordinal) { state().processes.at(checker_.process()).gpu = self_->gpu_of(ordinal); }
  rules::State& state() { return checker_.state; }
  [[nodiscard]] Key key(Id object) const { return {checker_.process(), object}; }
  [[nodiscard]] const Log& log() const { return judgement_.logs[checker_.call().log]; }

  Judgement& judgement_;
  Checker checker_;
  bool has_other_hosts_;
  bool judges_work_ = true;
  bool marks_descriptors_ = true;
  Time unseen_writes_until_ = 0;
  std::map<std::size_t, Process> processes_;
  std::map<std::pair<Word, Word>, int> gpus_;  // by UUID
  std::unordered_map<Word, Export> exports_;
  std::unordered_map<Id, SharedMemory> shared_;
  std::unordered_map<Id, Recording> recordings_;
  std::map<Key, EarlyWait> early_waits_;
  std::vector<std::pair<Call, std::shared_ptr<Team>>> waiting_for_teams_;

  Process* self_ = nullptr;
  const Record* record_ = nullptr;
};

// For a call that failed on something that the process does not have. `find` gives another process's object, if any.
template <class Find>
void Linker::explain_unknown(const char* noun, const Find& find) {
  if (!has_failed()) return;
  for (auto& [log, other] : processes_) {
    const std::optional<Id> object = &other == self_ ? std::nullopt : find(other);
    if (!object) continue;
    checker_.subject = {noun};
    return checker_.report(Rule::use_not_imported, {*object});
  }
  checker_.subject = {"a pointer or a handle"};
  checker_.report(Rule::use_unknown_object);
}

template <class Objects>
std::optional<Id> id_in(const Objects& objects, Word handle) {
  return objects.contains(handle) ? std::optional{objects.at(handle).id} : std::nullopt;
}

}  // namespace cts::trace
