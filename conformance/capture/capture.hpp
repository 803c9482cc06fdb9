// Writes a process's CUDA calls to its log. CUPTI's callbacks and the preload for the simulator both feed it.
//
// It only observes. It starts no thread, takes no lock while it calls CUDA, and leaves errno as it was.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <unordered_map>

#include "capture/arguments.hpp"
#include "capture/stacks.hpp"

namespace cts::capture {

// A call that is under way.
struct Call {
  const Function* function = nullptr;
  const char* name = nullptr;  // that the program called. It is told apart by its address.
  const std::byte* arguments = nullptr;
  bool has_per_thread_stream = false;
  Entry entry{};
  Checked* result = nullptr;
};

class Capture {
 public:
  // Each process has one, which is never destroyed. A forked child gets its own with its first call.
  static Capture& of_this_process();
  static inline bool is_simulated = false;

  // What the caller has put in the entry stays, unless an argument replaces it.
  void begin(Call& call);
  // Reads what the call gave, which the caller may then add to.
  static void read_outputs(Call& call, int result);
  void end(Call& call, int result);

  void add_gpu(int ordinal, const void* uuid);
  void add_context(Kind change, Word context, int ordinal, const char* during);

  // A new number for the name.
  std::uint32_t add_name(std::string_view name);

  void stop(Loss loss, int detail = 0);
  void set(Checked Progress::*field, Word value);

 private:
  explicit Capture(bool is_forked);

  void describe(Call& call, bool wants_stack);
  std::uint32_t number_of_function(const char* name);
  std::uint32_t stack_within_budget();
  std::uint32_t number_of_stack();
  Checked* append(const Entry& entry);

  std::mutex mutex_;
  LogWriter log_;
  std::uint32_t names_ = 0;
  std::unordered_map<const char*, std::uint32_t> functions_;
  std::map<std::string, Word> modules_;
  std::unordered_map<Word, std::uint32_t> stacks_;
  std::atomic<Time> stacks_are_paid_at_ = 0;
};

inline thread_local bool is_observing = false;

// Runs the capture's own code for a call, unless that is where the call came from.
template <class Body>
void observe(const Body& body) noexcept {
  if (is_observing) return;
  is_observing = true;
  const int error = errno;
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  try {
    body();
  } catch (...) {
    Capture::of_this_process().stop(Loss::out_of_memory);
  }
  pthread_setcancelstate(cancellation, &cancellation);
  errno = error;
  is_observing = false;
}

}  // namespace cts::capture
