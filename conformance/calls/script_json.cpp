// Steps as JSON. There are many, so a field that has its default is left out. They are written straight as text: a rank
// writes two for each call, and building a Json for each cost more than the calls did.
#include <algorithm>
#include <cctype>

#include "calls/table.hpp"

namespace cts::script {

void from_json(const Json& in, Variable& value) { value = {in.at(0).get<Type>(), in.at(1).get<std::uint64_t>()}; }

bool is_identifier(std::string_view name) {
  return std::ranges::all_of(
      name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; });
}

void from_json(const Json& in, Argument& value);

namespace {

template <class Type>
constexpr const char* key_of = nullptr;

void require_identifier(const std::string& name) {
  if (!is_identifier(name)) fail("{} is not a name", Json(name).dump());
}

void validate(const auto& /*anything*/) {}
void validate(const Value& value) { require_identifier(value.member); }
void validate(const Member& member) { require_identifier(member.path); }

void validate(const Number& number) {
  std::ranges::for_each(number.names, require_identifier);
  require_identifier(number.enumeration);
}

void validate(const Call& call) {
  require_identifier(call.function);
  const std::string& name = call.function;
  const std::size_t prefix = name.starts_with("cuda") ? 4 : 2;
  const bool is_of_cuda = name.starts_with("cu") && name.size() > prefix && std::isupper(name[prefix]) != 0;
  if (!is_of_cuda && !call.helper()) fail("{} is not a function of CUDA", name);
  if (call.arguments.empty() && call.helper() && !calls::info_of(call).parameters.empty())
    fail("{} has no argument", name);
}

// Its own type, so that each `put` finds those that are declared after it.
struct JsonText {
  std::string text;

  void begin_item() {
    if (text.back() != '{' && text.back() != '[') text += ',';
  }

  template <class Value>
  void put_field(std::string_view key, const Value& value) {
    begin_item();
    text.append(1, '"').append(key).append("\":");
    put(*this, value);
  }

  template <class Variant>
  void put_alternative(const Variant& variant) {
    std::visit([&]<class Type>(const Type& held) { put_field(key_of<Type>, held); }, variant);
  }
};

template <class Value>
void put(JsonText& out, const Value& value) {
  if constexpr (Named<Value>) {
    out.text.append(1, '"').append(spelling_of(value)).append(1, '"');
  } else if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
    out.text += std::to_string(value);
  } else {
    out.text += to_line(value);
    out.text.pop_back();
  }
}

void put(JsonText& out, const std::string& value) {
  if (!is_identifier(value)) return put<std::string>(out, value);
  out.text.append(1, '"').append(value) += '"';
}

template <class Value>
void put(JsonText& out, const std::optional<Value>& value) {
  put(out, value.value());  // NOLINT(*-unchecked-optional-access): an empty one is a default
}

template <class Value>
void put(JsonText& out, const std::vector<Value>& values) {
  out.text += '[';
  for (const Value& value : values) {
    out.begin_item();
    put(out, value);
  }
  out.text += ']';
}

void put(JsonText& out, const Variable& value) {
  out.text.append("[\"").append(spelling_of(value.type)).append("\",").append(std::to_string(value.id)) += ']';
}

void put(JsonText& out, const Blank& /*value*/) { out.text += "{}"; }

void put(JsonText& out, const Argument& value);

template <class... Types>
void get_alternative(const Json& in, std::variant<Types...>& variant) {
  if (!((in.contains(key_of<Types>) && (variant = in.at(key_of<Types>).template get<Types>(), true)) || ...)) {
    fail("expected one of {}", fmt::join(std::array{key_of<Types>...}, ", "));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and its fields.
#define CTS_PUT_FIELD(field) \
  if (value.field != blank.field) out.put_field(#field, value.field);
#define CTS_GET_FIELD(field) \
  if (in.contains(#field)) in.at(#field).get_to(value.field);
#define CTS_SPARSE_JSON(Type, key, ...)                                   \
  namespace {                                                             \
  template <>                                                             \
  [[maybe_unused]] constexpr const char* key_of<Type> = key;              \
  void put(JsonText& out, const Type& value) {                            \
    static const Type blank;                                              \
    out.text += '{';                                                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CTS_PUT_FIELD, __VA_ARGS__)) \
    out.text += '}';                                                      \
  }                                                                       \
  }                                                                       \
  void from_json(const Json& in, Type& value) {                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CTS_GET_FIELD, __VA_ARGS__)) \
    validate(value);                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

CTS_SPARSE_JSON(Number, "number", value, names, unnamed_bits, enumeration)
CTS_SPARSE_JSON(Value, "value", variable, offset, as, member)
CTS_SPARSE_JSON(Address, "address", variable, is_output, holding)
CTS_SPARSE_JSON(Data, "data", pattern, start, is_constant)
CTS_SPARSE_JSON(Text, "text", text)
CTS_SPARSE_JSON(Branch, "branch", number, is_fork, rounds)
CTS_SPARSE_JSON(Call, "call", function, arguments, purpose, patience, result, returned)
CTS_SPARSE_JSON(Member, "member", path, value)
CTS_SPARSE_JSON(Definition, "definition", variable, members)
CTS_SPARSE_JSON(Condition, "condition", left, right, are_equal, difference, margin, relation)
CTS_SPARSE_JSON(Check, "check", name, judgement, wanted, seen, as_seen, pair, claim, via)
CTS_SPARSE_JSON(Sync, "sync", kind, name)
CTS_SPARSE_JSON(Gap, "gap", why)
CTS_SPARSE_JSON(Process, "process", role, isolation, visible_gpus)

namespace {
template <>
constexpr const char* key_of<Blank> = "blank";

void put(JsonText& out, const Argument& value) {
  const auto* number = std::get_if<Number>(&value);
  if (number != nullptr && *number == Number{number->value}) return put(out, number->value);
  out.text += '{';
  out.put_alternative(value);
  out.text += '}';
}

}  // namespace

void from_json(const Json& /*in*/, Blank& /*value*/) {}

void from_json(const Json& in, Argument& value) {
  if (!in.is_number_integer()) return get_alternative(in, value);
  value = Number{in.get<std::int64_t>()};
}

std::string line_of(const Step& step) {
  JsonText out{"{"};
  out.put_field("role", step.role);
  if (step.branch != Branch{}) out.put_field("branch", step.branch);
  out.put_alternative(step.action);
  return std::move(out.text) + '}';
}

void to_json(Json& out, const Step& value) { out = Json::parse(line_of(value)); }

void to_json(Json& out, const Process& value) {
  JsonText text;
  put(text, value);
  out = Json::parse(text.text);
}

void from_json(const Json& in, Step& value) {
  in.at("role").get_to(value.role);
  if (in.contains("branch")) in.at("branch").get_to(value.branch);
  get_alternative(in, value.action);
}

CTS_DEFINE_JSON(Script, processes, steps)

}  // namespace cts::script
