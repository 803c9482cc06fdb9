// The script of a cost has its timers, and none of the data that only its checks need.
#include <map>
#include <utility>

#include "reproducer/script/ordering.hpp"
#include "reproducer/script/shrinking.hpp"

namespace cts::script {
namespace {

// Where each timer starts, by its name.
std::map<std::string, std::vector<std::size_t>> timers_in(const Steps& steps) {
  std::map<std::string, std::vector<std::size_t>> timers;
  std::optional<std::size_t> start;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    if (start && step.role != steps[*start].role)
      throw Inexpressible{"it times processes that run side by side, and a script's take turns"};
    if (step.helper() == Helper::start_timer) start = index;
    const Text* name =
        step.helper() == Helper::stop_timer ? std::get_if<Text>(&step.as<Call>()->arguments.at(0)) : nullptr;
    if (name != nullptr && start) timers[name->text].push_back(*std::exchange(start, std::nullopt));
  }
  const auto is_short = [](const auto& entry) { return entry.second.size() < 3; };
  if (timers.empty() || std::ranges::any_of(timers, is_short)) throw Inexpressible{"its trace stops short"};
  return timers;
}

// A structure is filled in when it is first used, which would keep the first pass out of the loop.
void define_before_timing(Steps& steps) {
  const auto first = std::ranges::find(steps, Helper::start_timer, &Step::helper);
  std::stable_partition(first, steps.end(), [role = first->role](const Step& step) {
    return step.as<Definition>() != nullptr && step.role == role && variables_read(step).empty();
  });
}

}  // namespace

Script timing_script(Script script) {
  Steps& steps = script.steps;
  std::erase_if(steps, [](const Step& step) {
    return step.as<Check>() != nullptr || step.helper() == Helper::wrong_bytes_by_kernel ||
           step.helper() == Helper::wrong_bytes_on_host;
  });
  for (Step& step : steps) {
    for (Argument* argument : arguments_of(step)) {
      if (std::holds_alternative<Data>(*argument)) *argument = Data{1, 0, true};
    }
  }
  // The last pass prepares no other, so without it all are alike, and become one loop.
  std::size_t end = steps.size();
  for (const auto& [name, starts] : timers_in(steps)) end = std::min(end, starts.back());
  const std::string role = steps[end].role;
  steps.resize(end);
  timers_in(steps);
  define_before_timing(steps);
  steps.push_back({role, helper_call(Helper::print_times, {})});
  use_memsets(script);
  return tidied(std::move(script));
}

}  // namespace cts::script
