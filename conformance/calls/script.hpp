// What ranks do, as data. A trace is the steps of one round as the ranks recorded them. A script is steps in one fixed
// order, which can be replayed, shrunk, and written as a CUDA program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "calls/call_list.hpp"
#include "model/spelling.hpp"

namespace cts::script {

#define CTS_NEXT_NAME(name, ...) , name
#define CTS_ENUM_OF_ROWS(...) CTS_ENUM(__VA_ARGS__)

CTS_ENUM_OF_ROWS(Type CTS_TYPES(CTS_NEXT_NAME));

// Bytes that the driver hands out, for another process to give back to it.
bool is_handle(Type type);

// Whether its values stand for something of one process, such as memory, a stream or a file.
bool names_an_object(Type type);

// Written by one step. In a trace, ids are a role's own, and a handle's id is a digest of its bytes.
struct Variable {
  Type type = Type::pointer;
  std::uint64_t id = 0;

  auto operator<=>(const Variable&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the operator
};

struct Number {
  std::int64_t value = 0;
  std::vector<std::string> names{};  // the enumerator, or the flags
  std::int64_t unnamed_bits = 0;     // beside the flags that have names
  std::string enumeration{};         // the type of an enumerator that has no name

  bool operator==(const Number&) const = default;
};

struct Value {
  Variable variable{};
  std::int64_t offset = 0;
  std::optional<Type> as{};  // if the parameter has another type than the variable
  std::string member{};

  bool operator==(const Value&) const = default;
};

struct Address {
  Variable variable{};
  bool is_output = false;
  std::optional<Number> holding{};  // beforehand, if the call reads an output too

  bool operator==(const Address&) const = default;
};

// Test data, from byte `start` of a pattern on. A constant pattern's number is its byte.
struct Data {
  std::uint64_t pattern = 0;
  std::int64_t start = 0;
  bool is_constant = false;

  // As the snippets take it.
  [[nodiscard]] int seed() const;
  bool operator==(const Data&) const = default;
};

// A handle of all zeros.
struct Blank {
  bool operator==(const Blank&) const = default;
};

struct Text {
  std::string text{};

  bool operator==(const Text&) const = default;
};

using Argument = std::variant<Number, Value, Address, Data, Blank, Text>;

inline Number null_pointer() { return {0, {"nullptr"}}; }

inline Number truth(bool value) { return {value ? 1 : 0, {value ? "true" : "false"}}; }

CTS_ENUM_OF_ROWS(Helper CTS_HELPERS(CTS_NEXT_NAME));

struct Call {
  std::string function{};
  std::vector<Argument> arguments{};
  CallPurpose purpose = CallPurpose::other;
  double patience = 0;  // the seconds for which a polled call is repeated while it says "not ready"
  std::optional<Variable> result{};
  std::optional<Number> returned{};  // a CUDA result, if the call returned

  [[nodiscard]] std::optional<Helper> helper() const;
  bool operator==(const Call&) const = default;
};

bool is_driver_call(const Call& call);

// Whether it returns a CUresult.
bool gives_driver_result(const Call& call);

Call helper_call(Helper helper, std::vector<Argument> arguments, CallPurpose purpose = CallPurpose::other);

struct Member {
  std::string path{};
  Argument value{};

  bool operator==(const Member&) const = default;
};

// Fills in a structure. Its other members are zero.
struct Definition {
  Variable variable{};
  std::vector<Member> members{};

  bool operator==(const Definition&) const = default;
};

// By default, equal means that `left` less `right` is `difference`, give or take less than `margin` if there is one.
struct Condition {
  Argument left{};
  Argument right{};
  bool are_equal = true;
  std::int64_t difference = 0;
  std::int64_t margin = 0;
  Relation relation = Relation::difference;

  bool operator==(const Condition&) const = default;
};

// A change is an observation that differs from the expected file.
CTS_ENUM(Judgement, control, observation, change, contradiction, refusal);

struct Check {
  std::string name{};
  Judgement judgement = Judgement::control;
  std::string wanted{};
  std::string seen{};
  std::optional<Condition> as_seen{};  // It was true in the run. Without it, no script can make the check.
  std::optional<Pair> pair{};
  // Only in a replay, which no case's code goes with.
  std::string claim{};
  std::optional<Mechanism> via{};

  bool operator==(const Check&) const = default;
};

CTS_ENUM(SyncKind, barrier, send, receive, returned, outlast, may_end, await_exit, await_kill, branch);

// Only in traces. The order of a script's steps stands in for these.
struct Sync {
  SyncKind kind = SyncKind::barrier;
  std::string name{};  // of the barrier, the message, the awaited role, or the branch that starts

  bool operator==(const Sync&) const = default;
};

// Only in traces: something that a script cannot do.
struct Gap {
  std::string why{};

  bool operator==(const Gap&) const = default;
};

// A thread, or a child that is forked and waited for. In a script its steps stand together, where it starts.
struct Branch {
  int number = 0;  // 0 for the main thread
  bool is_fork = false;
  int rounds = 0;  // of a thread that repeats its steps

  bool operator==(const Branch&) const = default;
};

// Of a child that is forked before CUDA starts, which is a process of its own.
inline constexpr const char* child_role = "child";

struct Step {
  std::string role{};
  std::variant<Call, Definition, Check, Sync, Gap> action{};
  Branch branch{};

  template <class Action>
  [[nodiscard]] const Action* as() const {
    return std::get_if<Action>(&action);
  }
  [[nodiscard]] std::optional<Helper> helper() const {
    return as<Call>() != nullptr ? as<Call>()->helper() : std::nullopt;
  }
  bool operator==(const Step&) const = default;
};

using Steps = std::vector<Step>;

struct Process {
  std::string role{};
  Isolation isolation = Isolation::none;
  std::vector<int> visible_gpus{};  // empty for all

  bool operator==(const Process&) const = default;
};

struct Script {
  std::vector<Process> processes{};
  Steps steps{};

  // Whether the last step is a change, a contradiction, a refusal or a watched call.
  [[nodiscard]] bool has_finding() const;
  [[nodiscard]] bool calls(Helper helper) const;
  [[nodiscard]] bool has_threads() const;
  // As for a case: see CaseInfo.
  [[nodiscard]] bool needs_own_shm() const;
  bool operator==(const Script&) const = default;
};

std::vector<Argument*> arguments_of(Step& step);

std::vector<Variable> variables_read(const Step& step);

std::vector<Variable> variables_written(const Step& step);

// A rank that replays a script gives this, and the step's number from 1, as the place of a record.
inline constexpr const char* step_site = "step";

bool is_identifier(std::string_view name);

// Reading refuses a function, a constant or a member whose name is not plainly one, since scripts become programs.
// As JSON, without a line end.
std::string line_of(const Step& step);

CTS_DECLARE_JSON(Step);
CTS_DECLARE_JSON(Script);

}  // namespace cts::script

namespace cts {

CTS_ENUM_NAMES(CallPurpose, other, required, examined, polled, clean_up, watched);
CTS_ENUM_NAMES(Relation, difference, multiple, success_if);

}  // namespace cts
