#include <map>
#include <utility>

#include "reproducer/script/ordering.hpp"

namespace cts::script {
namespace {

class Linker {
 public:
  void link(Step step, Steps& out) {
    Names& names = names_[step.role];
    if (const Sync* sync = step.as<Sync>()) pass_names(*sync, names);
    std::vector<Variable*> written;
    bool is_whole = true;
    for (Argument* argument : arguments_of(step)) {
      if (auto* data = std::get_if<Data>(argument); data != nullptr && !data->is_constant)
        data->pattern = patterns_.emplace(data->pattern, patterns_.size() + 1).first->second;
      if (is_own_blank(*argument, names)) *argument = Blank{};
      if (auto* value = std::get_if<Value>(argument))
        is_whole &= rename(value->variable, names, is_earlier_twin(step, argument));
      auto* address = std::get_if<Address>(argument);
      if (address != nullptr && address->is_output) written.push_back(&address->variable);
      if (address != nullptr && !address->is_output) is_whole &= rename(address->variable, names, false);
    }
    if (auto* call = std::get_if<Call>(&step.action); call != nullptr && call->result)
      written.push_back(&*call->result);
    if (auto* definition = std::get_if<Definition>(&step.action)) written.push_back(&definition->variable);
    for (Variable* variable : written) {
      Name& name = names[*variable];
      name = {++count_, name.latest};
      variable->id = count_;
    }
    if (!is_whole) out.push_back({step.role, Gap{"it uses something that no recorded call gave"}});
    out.push_back(std::move(step));
  }

 private:
  // Two calls may give the same handle.
  struct Name {
    std::uint64_t latest = 0;
    std::uint64_t before = 0;
  };
  using Names = std::map<Variable, Name>;

  // A handle of zeros is the case's own, unless an export gave it.
  static bool is_own_blank(const Argument& argument, const Names& names) {
    const auto* value = std::get_if<Value>(&argument);
    return value != nullptr && is_handle(value->variable.type) && value->variable.id == 0 &&
           !names.contains(value->variable);
  }

  // The left side of a comparison of two handles that were the same.
  static bool is_earlier_twin(const Step& step, const Argument* argument) {
    const Check* check = step.as<Check>();
    return check != nullptr && argument == &check->as_seen->left && check->as_seen->left == check->as_seen->right;
  }

  static bool rename(Variable& variable, const Names& names, bool to_earlier) {
    const auto found = names.find(variable);
    variable.id = found == names.end() ? 0 : to_earlier ? found->second.before : found->second.latest;
    return variable.id != 0;
  }

  // A message may carry any handle that its sender knows.
  void pass_names(const Sync& sync, Names& names) {
    if (sync.kind == SyncKind::send) {
      for (const auto& entry : names) {
        if (is_handle(entry.first.type) || entry.first.type == Type::channel) messages_[sync.name].insert(entry);
      }
    } else if (sync.kind == SyncKind::receive) {
      for (const auto& [variable, name] : messages_[sync.name]) names[variable] = name;
    }
  }

  std::map<std::string, Names> names_;     // by role
  std::map<std::string, Names> messages_;  // by name
  std::map<std::uint64_t, std::uint64_t> patterns_;
  std::uint64_t count_ = 0;
};

// A call is recorded when it returns, and a thread's must begin before the main thread goes on.
Steps with_branches_where_they_start(Steps trace) {
  std::map<std::pair<std::string, std::string>, Steps> branches;
  for (const Step& step : trace) {
    if (step.branch.number != 0) branches[{step.role, std::to_string(step.branch.number)}].push_back(step);
  }
  Steps steps;
  for (Step& step : trace) {
    const Sync* sync = step.as<Sync>();
    if (sync != nullptr && sync->kind == SyncKind::branch) {
      for (Step& own : std::exchange(branches[{step.role, sync->name}], {})) steps.push_back(std::move(own));
    } else if (step.branch.number == 0) {
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

}  // namespace

Steps linked(Steps trace) {
  Linker linker;
  Steps steps;
  for (Step& step : with_branches_where_they_start(std::move(trace))) linker.link(std::move(step), steps);
  return steps;
}

}  // namespace cts::script
