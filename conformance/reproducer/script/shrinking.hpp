// Drops the steps, kernels and sizes that a finding does not need.
#pragma once

#include <functional>

#include "calls/script.hpp"
#include "reproducer/reducer.hpp"

namespace cts::script {

// The script with the finding as its only check.
Script without_controls(Script script);

// Ever smaller scripts that pass the trial, as the one given must. Each ends with the same finding, and no step of it
// reads a variable that no earlier one wrote.
std::vector<Script> reductions_of(Script script, CandidateTest<Script> trial, Deadline deadline);

// Takes steps out of a script, and leaves one that is still a sound program.

// Keeps the last step, and any of the marked ones that a remaining step needs: one that writes what it reads, waits for
// the work that it queued, or holds the stream that it is queued on. Without those it would be a race, which a replay
// could win by luck.
Script without(const Script& script, std::vector<bool> is_dropped);

// Marks the steps on memory and handles that have no link to the finding's. Those that order work may be left unmarked.
std::vector<bool> unrelated_to_finding(const Script& script, bool keeps_order);

// Marks a step and all that use what it wrote, however indirectly.
std::vector<bool> dependents_of(const Script& script, std::size_t step);

// Changes that make a script plainer to read. Each may lose the finding, so each has to be tried.
using Simplification = std::function<void(Script&)>;

// Gives all data one byte throughout, so that no kernel is needed to write it.
void use_memsets(Script& script);

// Those that make the later replays quick, and free the memory and streams that only kernels need.
std::vector<Simplification> first_simplifications(const Script& script);

// All that apply to this script, each as small as it can be.
std::vector<Simplification> simplifications_of(const Script& script);

}  // namespace cts::script
