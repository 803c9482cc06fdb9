#include "rank/calls/interpreter.hpp"

#include <cuda_runtime_api.h>
#include <unistd.h>

#include "base/clock.hpp"

namespace cts::calls {
namespace {

const Field& field_named(Type type, const std::string& path) {
  for (const Field& field : fields_of(type)) {
    if (field.path == path) return field;
  }
  fail("a {} has no member {}", name_of(type), path);
}

}  // namespace

std::int64_t Interpreter::make(const script::Call& call, double patience) {
  const Function* function = find_function(call.function);
  if (function == nullptr || function->parameters.size() != call.arguments.size())
    fail("this build cannot replay {}", call.function);
  std::vector<Cell> cells(call.arguments.size());
  std::ranges::transform(call.arguments, cells.begin(), [&](auto& one) { return evaluate(one); });
  if (patience > 0) {
    const Deadline deadline{patience};
    while (function->invoke(cells) == cudaErrorNotReady && !deadline.passed()) usleep(100);
  }
  return function->invoke(cells);
}

void Interpreter::define(const script::Definition& definition) {
  for (const auto& [path, value] : definition.members) {
    const Field& field = field_named(definition.variable.type, path);
    std::memcpy(storage(definition.variable) + field.offset, evaluate(value).data(), field.size);
  }
}

void Interpreter::assign(script::Variable variable, std::int64_t value) {
  std::memcpy(storage(variable), cell_of(value).data(), size_of(variable.type));
}

std::byte* Interpreter::storage(script::Variable variable) {
  const std::scoped_lock lock{mutex_};
  const std::byte blank = variable.type == Type::descriptor ? std::byte{0xFF} : std::byte{};
  return variables_.try_emplace(variable, size_of(variable.type), blank).first->second.data();
}

void Interpreter::fetch_if_foreign(script::Variable variable) {
  const std::scoped_lock lock{mutex_};
  if (!is_handle(variable.type) || variables_.contains(variable)) return;
  std::memcpy(storage(variable), foreign_handle_(variable).data(), sizeof(Cell));
}

Cell Interpreter::read(const script::Value& value) {
  fetch_if_foreign(value.variable);
  Bytes bytes{storage(value.variable), size_of(value.variable.type)};
  if (!value.member.empty()) {
    const Field& field = field_named(value.variable.type, value.member);
    bytes = bytes.subspan(field.offset, field.size);
  }
  return is_handle(value.variable.type) ? load<Cell>(*reinterpret_cast<const Cell*>(bytes.data()))
                                        : cell_of(integer_in(bytes) + value.offset);
}

Cell Interpreter::evaluate(const script::Argument& argument) {
  if (const auto* number = std::get_if<script::Number>(&argument)) return cell_of(number->value);
  if (const auto* value = std::get_if<script::Value>(&argument)) return read(*value);
  if (const auto* data = std::get_if<script::Data>(&argument)) return cell_of(data->seed());
  if (const auto* text = std::get_if<script::Text>(&argument)) return cell_of(text->text.c_str());
  const auto* address = std::get_if<script::Address>(&argument);
  if (address == nullptr) return {};
  if (!address->is_output) fetch_if_foreign(address->variable);
  if (address->holding)
    std::memcpy(storage(address->variable), &address->holding->value,
                std::min(size_of(address->variable.type), sizeof(std::int64_t)));
  return cell_of(storage(address->variable));
}

}  // namespace cts::calls
