// Gives symbolic names to the pointers, objects and handles of one role's round.
#pragma once

#include <functional>

#include "rank/calls/parameters.hpp"

namespace cts::calls {

// The one that the calling thread records for.
inline thread_local script::Branch this_branch;

class Variables {
 public:
  script::Variable fresh(Type type) { return {type, ++count_}; }

  // From now on the variable stands for this value, and a pointer for the `extent` bytes that begin there.
  void bind(script::Variable variable, std::int64_t value, std::size_t extent = 1);
  // A GPU's pointer to the host's memory often has the CPU's value, but a script must not rely on that.
  void bind_alias(script::Variable variable, std::int64_t value);
  void unbind(script::Variable variable);
  // What the threads got so far is in scope for later ones.
  void join_threads();

  // The pointer's variable covers at least these bytes. An import's size is known in no other way.
  void extend(std::int64_t pointer, std::size_t bytes);

  // The latest that had the value, alive or not, since a case may use what it has freed. Pointers and device addresses
  // stand in for each other.
  [[nodiscard]] std::optional<script::Value> find(Type type, std::int64_t value, std::size_t bytes = 1,
                                                  std::optional<script::Variable> unlike = {}) const;

  // Likewise, of those that are no alias.
  [[nodiscard]] std::optional<script::Value> find_on_host(std::int64_t pointer, std::size_t bytes) const;

 private:
  struct Binding {
    script::Variable variable;
    std::int64_t value;
    std::size_t extent;
    bool is_alias = false;
    int branch = this_branch.number;
  };

  [[nodiscard]] std::optional<script::Value> find_among(Type type, std::int64_t value, std::size_t bytes,
                                                        const std::function<bool(const Binding&)>& counts) const;

  std::vector<Binding> bindings_;
  std::uint64_t count_ = 0;
};

// A handle is named by a digest, so that it has the same name in every process. One that is all zeros has the id 0.
script::Variable handle_variable(Type type, Bytes bytes);

}  // namespace cts::calls
