// The recorder's calls and their order. The kit's work, batches, messages and threads are in the *_steps.cpp files.
#include "rank/calls/recorder.hpp"

#include "base/clock.hpp"
#include "kit/driver.hpp"

namespace cts::calls {
namespace {

// One of the kit's macros. An argument of its call may hold another.
struct MacroScope {
  CallPurpose purpose;
  bool has_recorded = false;
};

// Plain data, because calls are made while a thread's other objects are destroyed.
thread_local std::array<MacroScope, 16> scopes;
thread_local std::size_t scope_depth = 0;
thread_local double poll_patience = 0;

MacroScope* innermost_scope() {
  return scope_depth == 0 || scope_depth > scopes.size() ? nullptr : &scopes[scope_depth - 1];
}

script::Number result_named(Type type, int code) {
  const bool is_runtime = type == Type::runtime_result;
  if (code == 0) return {0, {is_runtime ? "cudaSuccess" : "CUDA_SUCCESS"}};
  const std::string name =
      is_runtime ? cudaGetErrorName(static_cast<cudaError_t>(code)) : driver_error_name(static_cast<CUresult>(code));
  if (name.find(' ') == std::string::npos) return {code, {name}};
  return {.value = code, .enumeration = is_runtime ? "cudaError_t" : "CUresult"};
}

}  // namespace

Recorder::Recorder(std::string role, TraceOutlet outlet)
    : role_(std::move(role)),
      outlet_(std::move(outlet)),
      describer_([this](Action action) { write(std::move(action)); }) {
  active_recorder_hooks = active_recorder = this;
  Descriptor::on_close = [](int number) { active_recorder->record_close(number); };
}

Recorder::~Recorder() {
  Descriptor::on_close = nullptr;
  active_recorder_hooks = &silent_recorder_hooks;
  active_recorder = nullptr;
}

int Recorder::record_call(const Function& function, std::span<const Bytes> raw, const std::function<int()>& make) {
  if (!is_timed_) return describe_and_make(function, raw, make);
  const double entered = monotonic_seconds();
  double began = 0;
  double returned = 0;
  const int code = describe_and_make(function, raw, [&] {
    began = monotonic_seconds();
    const int result = make();
    returned = monotonic_seconds();
    return result;
  });
  const Lock lock{mutex_};
  if (!seconds_before_first_) seconds_before_first_ = began - entered;
  seconds_after_last_ = monotonic_seconds() - returned;
  return code;
}

int Recorder::describe_and_make(const Function& function, std::span<const Bytes> raw,
                                const std::function<int()>& make) {
  script::Call call{function.name};
  {
    const Lock lock{mutex_};
    call.arguments = describer_.arguments_of(function, raw);
  }
  return make_and_write(std::move(call), function.result, make, [&](script::Call& made) {
    if (auto written = describer_.take_outputs(function, raw, made); !written.empty()) written_ = std::move(written);
    for (const script::Argument& argument : made.arguments) {
      const auto* address = std::get_if<script::Address>(&argument);
      if (address != nullptr && address->is_output && is_handle(address->variable.type))
        handles_.push_back(address->variable);
    }
  });
}

int Recorder::make_and_write(script::Call call, Type result, const std::function<int()>& make,
                             const std::function<void(script::Call&)>& take_outputs) {
  if (MacroScope* scope = innermost_scope()) {
    call.purpose = scope->purpose;
    scope->has_recorded = true;
  }
  const bool is_poll = call.purpose == CallPurpose::polled;
  if (is_poll) call.patience = poll_patience;
  const bool is_published =
      outlet_.set_unfinished && std::this_thread::get_id() == main_thread_ && this_branch.number == 0 && !is_timed_;
  if (is_published) {
    script::Step unfinished{role_, call};
    std::get<script::Call>(unfinished.action).purpose = CallPurpose::watched;
    outlet_.set_unfinished(line_of(unfinished));
  }
  const int code = make();
  const int error_number = errno;
  if (is_published) outlet_.set_unfinished("");

  const Lock lock{mutex_};
  call.returned = result_named(result, code);
  if (code == 0) take_outputs(call);
  if (is_poll && polled_ == call) return code;
  const auto repeatable = is_poll ? std::optional{call} : std::nullopt;
  if (is_poll || call.purpose == CallPurpose::examined) {
    call.result = describer_.variables.fresh(result);
    examined_ = call;
  } else if (call.purpose == CallPurpose::other) {
    examined_.reset();  // A check may be about this call, and must not be taken to be about an earlier one.
  }
  write(std::move(call));
  if (this_branch.number == 0) polled_ = repeatable;
  errno = error_number;
  return code;
}

void Recorder::write(Action action) {
  const Lock lock{mutex_};
  if (!is_on()) return;
  const bool is_on_main_thread = std::this_thread::get_id() == main_thread_;
  if (is_on_main_thread) polled_.reset();
  if (!is_on_main_thread && this_branch.number == 0 && !std::exchange(has_other_threads_, true))
    unwritten_.push_back({role_, script::Gap{"it calls CUDA on a thread that the kit did not start"}});
  if (this_branch.number != 0 && std::holds_alternative<script::Sync>(action))
    action = script::Gap{"one of its threads waits for another process, or starts a thread"};
  const bool is_call = std::holds_alternative<script::Call>(action) || std::holds_alternative<script::Sync>(action);
  unwritten_.push_back({role_, std::move(action), this_branch});
  if (++steps_ == most_steps_of_a_role)
    unwritten_.push_back({role_, script::Gap{fmt::format("a process takes more than {} steps", most_steps_of_a_role)}});
  if (!is_timed_ || !is_call) flush();
}

void Recorder::flush() {
  if (!outlet_.append) unwritten_.clear();
  for (const script::Step& step : unwritten_) outlet_.append(line_of(step));
  unwritten_.clear();
}

void Recorder::begin_timing() { is_timed_ = true; }

double Recorder::end_timing() {
  const Lock lock{mutex_};
  is_timed_ = false;
  flush();
  return std::exchange(seconds_before_first_, std::nullopt).value_or(0) + std::exchange(seconds_after_last_, 0);
}

void Recorder::note_timer_start() {
  if (untraced_depth == 0) write(helper_call(script::Helper::start_timer, {}));
}

void Recorder::note_timer_stop(const std::string& name) {
  if (untraced_depth == 0) write(helper_call(script::Helper::stop_timer, {script::Text{name}}));
}

void Recorder::set_patience(double seconds) { poll_patience = seconds; }

void Recorder::enter_call(CallPurpose purpose) {
  ++scope_depth;
  if (MacroScope* scope = innermost_scope()) *scope = {purpose};
}

void Recorder::leave_call(const char* text) {
  const MacroScope* scope = innermost_scope();
  const bool is_missing = (scope == nullptr || !scope->has_recorded) && untraced_depth == 0;
  scope_depth -= scope_depth > 0 ? 1 : 0;
  if (is_missing) write(script::Gap{"it calls " + function_in(text)});
}

void* Recorder::wrap_driver_function(const char* name, void* function) {
  return function == nullptr ? nullptr : recording_driver_function(name, function);
}

void Recorder::record_sync(script::SyncKind kind, const std::string& name) { write(script::Sync{kind, name}); }

void Recorder::record_check(script::Check check, const Evidence& evidence) {
  const Lock lock{mutex_};
  const auto is_kept = [&](Operand operand) { return static_cast<std::size_t>(operand.number) < operands_.size(); };
  if (is_kept(evidence.left) && is_kept(evidence.right)) {
    check.as_seen = {operands_[static_cast<std::size_t>(evidence.left.number)],
                     operands_[static_cast<std::size_t>(evidence.right.number)],
                     evidence.are_equal,
                     evidence.difference,
                     evidence.margin,
                     evidence.relation};
    // A constant takes its name from what it is compared with.
    auto* number = std::get_if<script::Number>(&check.as_seen->right);
    for (const Written& one : written_) {
      const bool is_named = number != nullptr && one.constants != nullptr;
      if (is_named && script::Argument{one.name} == check.as_seen->left) *number = one.constants->number(number->value);
    }
  }
  write(std::move(check));
}

Operand Recorder::keep(script::Argument argument) {
  const Lock lock{mutex_};
  if (!is_on()) return {};
  operands_.push_back(std::move(argument));
  return {static_cast<int>(operands_.size()) - 1};
}

script::Argument Recorder::kept(Operand operand) {
  const Lock lock{mutex_};
  if (const auto index = static_cast<std::size_t>(operand.number); index < operands_.size()) return operands_[index];
  write(script::Gap{"it uses a value that no recorded call gave"});
  return script::Blank{};
}

Operand Recorder::constant(long long value) { return keep(script::Number{value}); }

Operand Recorder::result(int code) {
  const Lock lock{mutex_};
  if (!examined_ || examined_->returned->value != code) return {};
  const Operand operand = keep(script::Value{*examined_->result});
  const auto& names = examined_->returned->names;
  if (code != 0 && is_on())
    refusals_[operand.number] = {examined_->function, {names.empty() ? "" : names.front(), code}};
  return operand;
}

RefusedCall Recorder::refusal_behind(Operand operand) {
  const Lock lock{mutex_};
  const auto found = refusals_.find(operand.number);
  return found == refusals_.end() ? RefusedCall{} : found->second;
}

Operand Recorder::result_code(int code) {
  const Lock lock{mutex_};
  return examined_ ? keep(result_named(examined_->result->type, code)) : Operand{};
}

Operand Recorder::output(const void* storage, long long value) {
  const Lock lock{mutex_};
  for (const Written& one : written_) {
    if (one.value == value && (one.storage == storage || written_.size() == 1)) return keep(one.name);
  }
  return {};
}

Operand Recorder::keep_variable(Type type, std::int64_t value, Operand unlike) {
  const Lock lock{mutex_};
  const auto index = static_cast<std::size_t>(unlike.number);
  const auto* other = index < operands_.size() ? std::get_if<script::Value>(&operands_[index]) : nullptr;
  const auto found =
      describer_.variables.find(type, value, 1, other == nullptr ? std::nullopt : std::optional{other->variable});
  return found ? keep(*found) : Operand{};
}

Operand Recorder::pointer(const void* pointer, Operand unlike) {
  if (pointer == nullptr) return keep(script::null_pointer());
  return keep_variable(Type::pointer, reinterpret_cast<std::int64_t>(pointer), unlike);
}

Operand Recorder::allocation(unsigned long long handle, Operand unlike) {
  return keep_variable(Type::allocation, static_cast<std::int64_t>(handle), unlike);
}

Operand Recorder::pool(const void* pool) { return keep_variable(Type::pool, reinterpret_cast<std::int64_t>(pool), {}); }

Operand Recorder::handle(const void* bytes, std::size_t size) {
  const Lock lock{mutex_};
  for (const script::Variable& variable : handles_) {
    if (handle_variable(variable.type, {static_cast<const std::byte*>(bytes), size}) == variable)
      return keep(script::Value{variable});
  }
  return {};
}

}  // namespace cts::calls
