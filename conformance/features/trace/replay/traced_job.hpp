// The calls of a traced job that bear on its sharing, in terms of objects and not of addresses. It holds only numbers,
// so nothing that is made from it can name the user or carry their code.
#pragma once

#include <set>

#include "features/trace/judge/judgement.hpp"
#include "rules/operation.hpp"

namespace cts::trace {

using rules::Bytes;
using rules::Id;

inline constexpr Kind process_exit = Kind::context_destroyed;

// The `value` of a copy.
enum CopyForm { plain_copy, peer_call, from_pinned_memory };

inline constexpr int interprocess_event = 4;

// An object is named by the call that gave it to the process.
struct JobCall {
  Kind kind = Kind::other_call;
  Id process = 0;
  int gpu = 0;  // of its stream, or the current one
  Id object =
      0;         // that it acts on or writes. In a copy, 0 is the host's memory. In an open, an earlier one that lasts.
  Id other = 0;  // that it reads, imports or maps
  Id stream = rules::legacy_stream;
  Id pool = 0;
  Bytes offset = 0;
  Bytes other_offset = 0;
  Bytes size = 0;
  int value = 0;  // flags, an access, a handle type, or whether a kernel may write
  int place = 0;  // the GPU that memory is on, or that gets access, or the peer
  int result = 0;
  bool is_by_driver = false;  // of the calls that make and open handles
  Id id = 0;
  Id root = 0;  // the allocation, pool or event that it gives, by the call that created that
  // Equal in calls that repeat each other: exactly, and in all but the exact size and offsets.
  std::array<Word, 2> shapes{};

  [[nodiscard]] std::array<Id, 4> inputs() const { return {object, other, std::max(stream, 0), pool}; }
  [[nodiscard]] bool moves_data() const {
    return (kind >= Kind::copy && kind <= Kind::launch) || kind == Kind::blocking_copy;
  }
  [[nodiscard]] bool only_orders() const { return is_work(kind) && !moves_data(); }
  [[nodiscard]] bool is_import() const;
  [[nodiscard]] bool is_release() const { return kind >= Kind::free && kind <= Kind::destroy_event; }
};

// What a replay cannot play.
enum class Omission {
  other_host,
  importer,
  graph,
  unknown_kernel,
  flag,
  multicast,
  managed,
  copy_form,
  rows,
  unknown_object,
  failure,
  mistake
};

using Omissions = std::map<Omission, std::size_t>;

struct TracedJob {
  std::vector<JobCall> calls{};     // Each one's id is its place, from 1.
  std::vector<std::string> gpus{};  // their UUIDs
  std::map<Moment, std::vector<Id>> wanted{};
  std::size_t repeats_left_out = 0;
  bool is_cut = false;
  Omissions omissions{};

  [[nodiscard]] const JobCall& at(Id id) const { return calls.at(static_cast<std::size_t>(id) - 1); }
};

// Of the host that has the first wanted call, or else of the busiest. A call that failed is left out unless it is
// wanted, and so is one that only repeats many earlier ones.
TracedJob read_job(std::vector<Log>& logs, const std::set<Moment>& wanted);

// How many alike are played.
struct Folding {
  int repeats = 128;
  bool is_rough = false;  // Sizes of one magnitude are alike, and so are offsets of one alignment.
};

// Says of each call in turn whether it is worth playing for its own sake.
class LoopFolder {
 public:
  explicit LoopFolder(Folding folding) : folding_(folding) {}
  bool keeps(const JobCall& call, bool is_of_shared_event);

 private:
  Folding folding_;
  std::map<Word, int> counts_;
  std::map<Id, int> waits_since_work_;
  int works_ = 0;
};

// These give calls in order, each with all that it needs. The first ends at `last` if there is one.
std::vector<JobCall> folded(const TracedJob& job, Folding folding, Id last = 0);
// The wanted calls, and what else happened to their objects until then.
std::vector<JobCall> slice_of(const TracedJob& job, const std::set<Id>& wanted);

}  // namespace cts::trace
