// What the addresses and handles of one process stand for. An Id of 0 is an object that the rules are not told of.
#pragma once

#include <memory>
#include <unordered_map>

#include "features/trace/judge/checker.hpp"
#include "features/trace/judge/kernel.hpp"

namespace cts::trace {

inline constexpr int unknown_gpu = -1;

struct Grants {
  int own_gpu = unknown_gpu;  // of a pool, which needs none
  std::map<Word, rules::Access> by_ordinal{};
};

// A multicast object.
struct Team {
  Word gpus = 0;
  Word added = 0;
  Bytes size = 0;
  bool is_shareable = false;
  std::set<std::pair<Word, Word>> bound{};  // offsets and sizes
};

enum class Origin { allocated, pooled, opened, imported_from_pool, mapped, managed, host };

struct Range {
  Origin origin = Origin::allocated;
  Bytes size = 0;
  Id view = 0;
  bool is_shared = false;
  Word context = 0;
  int references = 1;  // A shared range is kept at 0, until its address is used again.
  bool is_used = false;
  Word handle = 0;  // that is mapped
  std::shared_ptr<Grants> grants{};

  [[nodiscard]] bool is_import() const { return origin == Origin::opened || origin == Origin::imported_from_pool; }
  [[nodiscard]] bool is_on_host() const { return origin == Origin::managed || origin == Origin::host; }
};

// An address, in the range that it is in.
struct Place {
  Range* range = nullptr;
  Bytes offset = 0;
};

struct Pool {
  Id id = 0;
  std::shared_ptr<Grants> grants = std::make_shared<Grants>();
  bool is_shareable = false;
};

struct Physical {
  Id id = 0;
  Bytes size = 0;
  bool is_shared = false;
  bool is_shareable = true;
  std::shared_ptr<Team> team{};
};

struct Reservation {
  Id id = 0;
  Bytes size = 0;
};

struct Event {
  Id id = 0;
  Word context = 0;
  bool is_shareable = false;
  bool is_import = false;
  Word captured_by = 0;  // the stream whose capture its latest record was part of
};

struct Stream {
  Id id = 0;  // from its first use
  rules::StreamKind kind = rules::StreamKind::blocking;
  Word context = 0;
  Word captured_by = 0;
  Id ordered_at = 0;  // the latest operation when it last took part in the implicit order
};

struct Context {
  Word ordinal = 0;
  Call created{};
  bool is_used = false;
};

struct Process {
  std::map<Word, Range> ranges{};
  std::map<Word, Reservation> reservations{};
  std::unordered_map<Word, Pool> pools{};
  std::unordered_map<Word, Physical> physicals{};
  std::unordered_map<Word, Event> events{};
  std::map<std::pair<Word, Word>, Stream> streams{};  // by the handle, or a default one by its context and thread
  std::map<Word, Context> contexts{};
  std::map<Word, int> gpus{};  // the trace's number for each ordinal
  std::unordered_map<Word, KernelTraits> kernels{};
  Word latest_context = 0;
  std::size_t allocations = 0;
  bool copies_synchronously = false;
  bool has_left = false;
  std::optional<Breach> if_illegal_address{};

  [[nodiscard]] Place place_of(Word address) {
    const auto after = ranges.upper_bound(address);
    if (after == ranges.begin()) return {};
    auto& [start, range] = *std::prev(after);
    return address - start < static_cast<Word>(range.size) ? Place{&range, static_cast<Bytes>(address - start)}
                                                           : Place{};
  }

  [[nodiscard]] int gpu_of(Word ordinal) const { return gpus.contains(ordinal) ? gpus.at(ordinal) : unknown_gpu; }
};

// What a handle or a descriptor stands for.
struct Export {
  Kind kind = Kind::export_memory;
  Id object = 0;
  Call call{};
  Word cut_key = 0;
  Physical physical{};  // or only the size
  bool was_opened = false;
};

}  // namespace cts::trace
