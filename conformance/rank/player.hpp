// What a rank does: it plays a case's roles, or serves a walk.
#pragma once

#include <span>

#include "base/descriptor.hpp"
#include "kit/rank.hpp"

namespace cts {

void set_this_rank(Rank& rank);

// `arguments` are the words that the supervisor appended to the command line.
[[noreturn]] void play(std::span<char*> arguments);

// A rank of a walk: it makes the steps that the supervisor hands it, one at a time.
[[noreturn]] void serve(Descriptor socket);

// See channel/launcher_monitor_terms.hpp. Throws if the launcher has dropped a descriptor or a variable. From then on
// this process dies with the supervisor, and tells it how it ends.
void connect_to_monitor();

// Adds those of a user's library to `Case::all`.
void load_cases(const std::string& library);

}  // namespace cts
