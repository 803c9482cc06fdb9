// The log of one traced process: a header, and then records of whole 64-bit words in the order of their times.
// Users store these files, so no number here may change without a new format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace cts::capture {

using Word = std::uint64_t;
using Time = std::uint64_t;  // nanoseconds of CLOCK_MONOTONIC

inline constexpr const char* folder_variable = "IPC_CTS_TRACE_DIR";
inline constexpr const char* size_variable = "IPC_CTS_TRACE_MAX_SIZE";
inline constexpr const char* command_variable = "IPC_CTS_TRACE_COMMAND";  // starts the names of one command's logs
inline constexpr const char* log_extension = ".calls";

inline constexpr Word log_magic = 0x007374632d637069;  // "ipc-cts"
inline constexpr Word log_format = 1;
inline constexpr Word default_log_bytes = Word{256} << 20U;

inline Word hash_of(std::span<const Word> words, Word hash = 0x9e3779b97f4a7c15) {
  for (const Word word : words) {
    hash = (hash ^ word) * 0xff51afd7ed558ccd;
    hash ^= hash >> 32U;
  }
  return hash;
}

// A number of 48 bits with a checksum of its own, for what changes after it is written. One store changes both, so a
// process that is killed never leaves half of it.
struct Checked {
  Word word = 0;

  static Checked of(Word value) { return {value << 16U | (hash_of({&value, 1}) & 0xffffU) | 1U}; }
  [[nodiscard]] bool is_set() const { return word != 0; }
  [[nodiscard]] Word value() const { return word >> 16U; }
  [[nodiscard]] bool is_sound() const { return !is_set() || of(value()).word == word; }
};

// Why a log stops before its process does.
enum class Loss : Word { size_limit = 1, no_disk_space, cupti_refused, cupti_detached, out_of_memory };

struct Identity {
  Word pid = 0;
  Word parent = 0;
  std::int64_t rank = -1;
  Word is_forked = 0;  // after its parent had started CUDA
  Word is_simulated = 0;
  Word clock = 0;  // is equal in processes whose times can be compared
  Word pid_namespace = 0;
  Time started = 0;
  std::array<char, 32> program{};
  std::array<char, 64> fault{};
};

// Its times are in microseconds.
struct Progress {
  Checked used{};  // bytes, with the header
  Checked loss{};
  Checked loss_detail{};      // errno, or CUPTI's result
  Checked work_stopped_at{};  // The end of the room is kept for the calls that begin and end a sharing.
  Checked has_own_cupti{};    // which the program's profiler would use
  Checked exited_at{};        // not after _exit or a signal
  // `ipc-cts trace` writes these two.
  Checked seen_alive{};
  Checked seen_dead{};
};

struct LogHeader {
  Word magic = log_magic;
  Word format = log_format;
  Word checksum = 0;  // of the identity
  Identity identity{};
  Progress progress{};
};

template <class Value>
std::span<const Word> words_in(const Value& value) {
  return {reinterpret_cast<const Word*>(&value), sizeof value / sizeof(Word)};
}

// What a record says. A call has a record when it begins, and its result is filled in later.
enum class Kind : std::uint16_t {
  // What other records name by its number, counted from 1 in each kind. `size` is the length of a text.
  name = 1,  // of a function or a kernel
  module,    // its path; `object` tells versions of the file apart
  stack,     // frames, and then Python's traceback; `object` counts the frames

  // `object` and `other` are the device and inode of /dev/shm, `size` is the user and `offset` the user's namespace,
  // `flags` is 1 under a seccomp filter, and `count` is the bytes in a page, or 0 in older logs.
  surroundings,

  gpu = 10,  // `object` and `other` are its UUID
  context_created,
  context_destroyed,
  other_call,  // which is logged only if it fails

  // These take effect when they begin, since another thread can get the same address or handle before they return.
  free = 20,
  free_async,
  free_host,
  close,
  destroy_pool,
  release_physical,
  unmap,
  free_addresses,
  destroy_event,
  destroy_stream,
  trim_pool,
  make_synchronous,  // CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
  make_context_synchronous,
  enable_peer,
  multicast_add,
  multicast_bind,
  multicast_unbind,
  begin_capture,
  end_capture,

  // Queued work.
  copy = 50,   // to `object` from `other`
  copy_batch,  // with a destination, a source and a size for each copy
  memset,
  launch,  // of the kernel named `object`, with its pointers
  prefetch,
  record,
  stream_wait,
  host_function,
  write_value,
  wait_value,
  value_batch,  // with the addresses
  graph_launch,
  unknown_order,  // may wait for anything

  // These have a second record when they return.
  blocking_copy = 80,
  wait_for_stream,
  wait_for_event,
  wait_for_gpu,
  query_stream,  // These two have only that, and only if the answer is "ready".
  query_event,   // and of the event `other`, for the time between the two

  allocate = 100,
  allocate_managed,
  allocate_host,
  allocate_async,  // from the pool `other`, if it is named
  export_memory,
  open,
  create_pool,
  export_pool,
  import_pool,
  export_pointer,
  import_pointer,  // into the pool `other`
  grant_pool,      // with a GPU and its access for each grant
  create_physical,
  retain_physical,  // of the address `other`
  export_physical,
  import_physical,
  reserve,
  map,    // of the handle `other`
  grant,  // as for a pool
  export_dma_buf,
  create_multicast,  // for `count` GPUs
  create_stream,
  create_event,
  export_event,
  open_event,
};

inline bool has_second_record(Kind kind) { return kind >= Kind::blocking_copy; }
inline bool is_work(Kind kind) { return kind >= Kind::copy && kind < Kind::allocate; }

// A record holds only the fields that are not 0.
struct Fields {
  Word context = 0;
  Word object = 0;
  Word other = 0;
  Word stream = 0;
  Word size = 0;  // of one row
  Word offset = 0;
  Word flags = 0;
  Word type = 0;   // of a shareable handle
  Word gpu = 0;    // an ordinal, or no_gpu
  Word count = 0;  // of rows
  // From the first row to the last.
  Word object_span = 0;
  Word other_span = 0;
  // A handle opens the memory to whoever reads it, so the log has only hashes. `cut_key` is that of the bytes before
  // its first zero. A descriptor's key is the mark that its exporter put on it.
  Word key = 0;
  Word cut_key = 0;
};

inline constexpr std::size_t field_count = sizeof(Fields) / sizeof(Word);
inline constexpr Word no_gpu = 0xffffffff;
inline constexpr Word per_thread_stream = 2;  // and 0 or 1 is the legacy stream
inline constexpr Word descriptor_handle = 1;
inline constexpr Word fabric_handle = 8;

// As a result: a query said "not ready", or the runtime made the call again.
inline constexpr int no_effect = 600;

struct RecordHead {
  std::uint32_t checksum = 0;  // of all but itself and the result
  std::uint16_t words = 0;     // with the head
  Kind kind = Kind::name;
  Checked result{};  // is not set until the call returns
  Time time = 0;
  std::uint32_t thread = 0;
  std::uint32_t stack = 0;
  std::uint32_t function = 0;
  std::uint16_t present = 0;  // a bit for each field
  std::uint16_t is_second = 0;
};

inline constexpr std::size_t head_words = sizeof(RecordHead) / sizeof(Word);
inline constexpr std::size_t most_list_words = 3 * 1024;

inline std::uint32_t checksum_of(std::span<const Word> record) {
  return static_cast<std::uint32_t>(hash_of(record.subspan(2), record[0] >> 32U));
}

// In a launch's list. `flags` is 1 if the list has all that the kernel's arguments point to.
struct KernelPointer {
  Word address : 56;
  Word parameter : 7;
  Word is_loose : 1;  // in a large structure, whose unused parts hold whatever was on the stack
};

struct Frame {
  Word offset : 48;
  Word module : 16;
};

}  // namespace cts::capture
