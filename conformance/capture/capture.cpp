#include "capture/capture.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace cts::capture {
namespace {

std::atomic<Capture*> current = nullptr;
std::atomic_flag is_being_made;
bool is_forked_child = false;
thread_local std::uint32_t thread_id = 0;

// The child has neither the parent's mapping nor its other threads, so it cannot use anything of that capture.
void forget_parent() {
  is_forked_child = true;
  current = nullptr;
  is_being_made.clear();
  thread_id = 0;
}

// This runs after the program's own destructors, which may still call CUDA.
__attribute__((destructor)) void note_exit() {
  if (Capture* capture = current) capture->set(&Progress::exited_at, now() / 1000 + 1);
}

bool is_query(Kind kind) { return kind == Kind::query_stream || kind == Kind::query_event; }

bool is_frequent(Kind kind) {
  using enum Kind;
  constexpr std::array others{allocate_async, free_async, create_event, destroy_event, create_stream, destroy_stream};
  return is_work(kind) || std::ranges::find(others, kind) != others.end();
}

bool is_cudas(const std::string& path) {
  const std::string_view name = std::string_view{path}.substr(path.rfind('/') + 1);
  return name.starts_with("libipc-cts-") || name.starts_with("libcupti.") || name.starts_with("libcuda.") ||
         name.starts_with("libcudart");
}

}  // namespace

Capture::Capture(bool is_forked) : log_({.is_forked = is_forked, .is_simulated = is_simulated}) {}

Capture& Capture::of_this_process() {
  while (current == nullptr) {
    if (is_being_made.test_and_set()) {
      sched_yield();
      continue;
    }
    if (!is_forked_child) pthread_atfork(nullptr, nullptr, forget_parent);
    current = new Capture{is_forked_child};
  }
  return *current;
}

void Capture::begin(Call& call) {
  const Kind kind = call.entry.head.kind = call.function->kind;
  if (is_query(kind) || kind == Kind::other_call) return;
  read_arguments(*call.function, call.arguments, false, call.entry);
  describe(call, !is_frequent(kind));
  call.result = append(call.entry);
}

void Capture::read_outputs(Call& call, int result) {
  if (!has_second_record(call.function->kind)) return;
  call.entry.list.clear();
  read_arguments(*call.function, call.arguments, result == 0, call.entry);
}

void Capture::end(Call& call, int result) {
  const Kind kind = call.function->kind;
  const auto code = static_cast<std::uint32_t>(result);
  if (kind == Kind::other_call ? result != 0 : has_second_record(kind) && result != no_effect) {
    describe(call, result != 0);
    call.entry.head.is_second = 1;
    call.entry.head.result = Checked::of(code);
    append(call.entry);
  }
  if (call.result != nullptr) publish(*call.result, code);
}

void Capture::describe(Call& call, bool wants_stack) {
  RecordHead& head = call.entry.head;
  if (call.has_per_thread_stream && call.entry.fields.stream == 0) call.entry.fields.stream = per_thread_stream;
  if (head.stack == 0 && wants_stack) head.stack = number_of_stack();
  if (head.function != 0) return;
  if (head.stack == 0) head.stack = stack_within_budget();
  if (thread_id == 0) thread_id = this_thread_id();
  head.thread = thread_id;
  head.function = number_of_function(call.name);
}

void Capture::add_gpu(int ordinal, const void* uuid) {
  std::array<Word, 2> halves{};
  std::memcpy(halves.data(), uuid, sizeof halves);
  append({{.kind = Kind::gpu}, {.object = halves[0], .other = halves[1], .gpu = static_cast<Word>(ordinal)}});
}

void Capture::add_context(Kind change, Word context, int ordinal, const char* during) {
  Call call{.name = during, .entry = {{.kind = change, .result = Checked::of(0)}}};
  call.entry.fields = {.context = context, .gpu = static_cast<Word>(ordinal)};
  describe(call, true);
  append(call.entry);
}

std::uint32_t Capture::add_name(std::string_view name) {
  Entry entry{{.kind = Kind::name}};
  entry.add_text(name);
  const std::scoped_lock lock{mutex_};
  log_.append(entry);
  return ++names_;
}

std::uint32_t Capture::number_of_function(const char* name) {
  std::unique_lock lock{mutex_};
  if (const auto found = functions_.find(name); found != functions_.end()) return found->second;
  lock.unlock();
  const std::uint32_t number = add_name(name);
  lock.lock();
  return functions_[name] = number;
}

// A stack costs more than a launch. Frequent calls get one while that takes under a 200th of the time, with 20 ms in
// hand, so that a short program has them all.
std::uint32_t Capture::stack_within_budget() {
  constexpr Time share = 200;
  constexpr Time in_hand = 20'000'000;
  const Time began = now();
  const Time paid_at = stacks_are_paid_at_.load(std::memory_order_relaxed);
  if (paid_at > began + share * in_hand) return 0;
  const std::uint32_t number = number_of_stack();
  stacks_are_paid_at_ = std::max(paid_at, began) + share * std::min(now() - began, in_hand / 100);
  return number;
}

std::uint32_t Capture::number_of_stack() {
  const Stack stack = current_stack();
  std::unique_lock lock{mutex_};
  if (const auto found = stacks_.find(stack.hash()); found != stacks_.end()) return found->second;
  if (!log_.takes(Kind::stack)) return 0;
  lock.unlock();  // The loader has a lock of its own, and a library's constructor may call CUDA with it held.
  const auto modules = modules_of(stack.addresses);
  lock.lock();
  const auto [found, is_new] = stacks_.try_emplace(stack.hash(), stacks_.size() + 1);
  if (!is_new) return found->second;
  Entry entry{{.kind = Kind::stack}};
  for (std::size_t index = 0; index < modules.size(); ++index) {
    const LoadedModule& module = modules[index];
    if (module.path.empty() || is_cudas(module.path)) continue;
    if (modules_.try_emplace(module.path, modules_.size() + 1).second) {
      Entry about{{.kind = Kind::module}, {.object = module.version}};
      about.add_text(module.path);
      log_.append(about);
    }
    entry.list.push_back(std::bit_cast<Word>(Frame{stack.addresses[index] - module.base, modules_[module.path]}));
  }
  entry.fields.object = entry.list.size();
  entry.add_text(stack.python);
  log_.append(entry);
  return found->second;
}

Checked* Capture::append(const Entry& entry) {
  const std::scoped_lock lock{mutex_};
  return log_.append(entry);
}

void Capture::stop(Loss loss, int detail) {
  const std::scoped_lock lock{mutex_};
  log_.stop(loss, detail);
}

void Capture::set(Checked Progress::*field, Word value) { log_.set(field, value); }

}  // namespace cts::capture
