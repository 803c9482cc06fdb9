// Makes a script's calls in this process, and keeps its variables.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "rank/calls/functions.hpp"

namespace cts::calls {

template <class Value>
Cell cell_of(Value value) {
  Cell cell{};
  std::memcpy(cell.data(), &value, sizeof value);  // NOLINT(bugprone-sizeof-expression): it may be a pointer
  return cell;
}

class Interpreter {
 public:
  // Gives a handle that another process made.
  using HandleSource = std::function<Cell(script::Variable)>;

  explicit Interpreter(HandleSource foreign_handle) : foreign_handle_(std::move(foreign_handle)) {}

  // It is repeated for up to `patience` seconds while it says "not ready".
  std::int64_t make(const script::Call& call, double patience);
  void define(const script::Definition& definition);
  void assign(script::Variable variable, std::int64_t value);
  Cell evaluate(const script::Argument& argument);

 private:
  std::byte* storage(script::Variable variable);
  void fetch_if_foreign(script::Variable variable);
  Cell read(const script::Value& value);

  HandleSource foreign_handle_;
  std::recursive_mutex mutex_;
  std::map<script::Variable, std::vector<std::byte>> variables_;
};

}  // namespace cts::calls
