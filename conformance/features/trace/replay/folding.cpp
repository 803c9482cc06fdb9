// Chooses the calls of a job that are played.
#include "base/text.hpp"
#include "features/trace/replay/traced_job.hpp"

namespace cts::trace {
namespace {

using Marks = std::vector<bool>;  // by id

void add_what_they_need(const TracedJob& job, Marks& marks) {
  for (std::size_t id = marks.size() - 1; id > 0; --id) {
    if (!marks[id]) continue;
    for (const Id input : job.calls[id - 1].inputs()) marks[static_cast<std::size_t>(input)] = true;
  }
}

// A second open is counted, so it goes with the first as the closes do.
bool goes_with_its_object(const JobCall& call) {
  return call.is_release() || call.kind == Kind::grant || call.kind == Kind::grant_pool ||
         (call.is_import() && call.object != 0);
}

std::vector<JobCall> marked_calls(const TracedJob& job, Marks marks) {
  add_what_they_need(job, marks);
  std::vector<JobCall> calls;
  std::set<Id> processes;
  for (std::size_t id = 1; id < marks.size(); ++id) {
    const JobCall& call = job.calls[id - 1];
    const bool follows = (goes_with_its_object(call) && marks[static_cast<std::size_t>(call.object)]) ||
                         (call.kind == process_exit && processes.contains(call.process));
    if (!marks[id] && !follows) continue;
    processes.insert(call.process);
    calls.push_back(call);
  }
  return calls;
}

}  // namespace

bool JobCall::is_import() const {
  using enum Kind;
  return contains(std::array{open, import_pool, import_pointer, import_physical, open_event}, kind);
}

// Waits are as many as launches, and matter only soon after work that is played. The first work gets more, since
// the process that waits for it may still be starting.
bool LoopFolder::keeps(const JobCall& call, bool is_of_shared_event) {
  constexpr int first_works = 8;
  const int most_waits_after_work = works_ <= first_works ? 64 : 6;
  const auto is_new = [&] { return ++counts_[call.shapes[folding_.is_rough ? 1 : 0]] <= folding_.repeats; };
  if (call.only_orders())
    return (is_of_shared_event && is_new()) ||
           (works_ > 0 && ++waits_since_work_[call.process] <= most_waits_after_work);
  if (!is_new()) return false;
  works_ += call.moves_data() ? 1 : 0;
  if (call.moves_data()) waits_since_work_.clear();
  return true;
}

std::vector<JobCall> folded(const TracedJob& job, Folding folding, Id last) {
  Marks marks(1 + (last == 0 ? job.calls.size() : static_cast<std::size_t>(last)));
  LoopFolder folder{folding};
  for (std::size_t id = 1; id < marks.size(); ++id) {
    const JobCall& call = job.calls[id - 1];
    const bool is_of_shared_event =
        call.only_orders() && call.object != 0 && (job.at(job.at(call.object).root).value & interprocess_event) != 0;
    const bool counts = is_work(call.kind) || call.is_import() || call.kind == Kind::map;
    marks[id] = (counts && folder.keeps(call, is_of_shared_event)) || call.kind == Kind::enable_peer;
    // A call that was refused is what a replay is made for, unless it is made for a later one.
    if (call.result != 0) marks[id] = last == 0 || call.id == last;
  }
  std::vector<JobCall> calls = marked_calls(job, std::move(marks));
  while (!calls.empty() && calls.back().kind == process_exit) calls.pop_back();
  return calls;
}

std::vector<JobCall> slice_of(const TracedJob& job, const std::set<Id>& wanted) {
  Marks marks(1 + static_cast<std::size_t>(*wanted.rbegin()));
  for (const Id id : wanted) marks[static_cast<std::size_t>(id)] = true;
  add_what_they_need(job, marks);
  std::set<Id> processes;
  for (std::size_t id = 1; id < marks.size(); ++id) {
    if (marks[id]) processes.insert(job.calls[id - 1].process);
  }
  for (std::size_t id = 1; id < marks.size(); ++id) {
    const JobCall& call = job.calls[id - 1];
    if (call.kind == Kind::enable_peer && processes.contains(call.process)) marks[id] = true;
  }
  std::vector<JobCall> calls = marked_calls(job, std::move(marks));
  std::erase_if(calls, [&](const JobCall& call) {
    return (call.result != 0 || call.kind == process_exit) && !wanted.contains(call.id);
  });
  return calls;
}

}  // namespace cts::trace
