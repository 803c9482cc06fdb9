#include "model/spelling.hpp"

namespace cts {
namespace {

template <class Visitor>
void visit_optional_fields(Visitor visit) {
  visit("name", &Record::name);
  visit("value", &Record::value);
  visit("claim", &Record::claim);
  visit("wanted", &Record::wanted);
  visit("detail", &Record::detail);
  visit("agrees", &Record::agrees);
  visit("pair", &Record::pair);
  visit("need", &Record::need);
  visit("mechanism", &Record::mechanism);
  visit("number", &Record::number);
  visit("low", &Record::low);
  visit("high", &Record::high);
  visit("site", &Record::site);
  visit("role", &Record::role);
  visit("seconds", &Record::seconds);
  visit("by_neighbour", &Record::by_neighbour);
}

}  // namespace

void to_json(Json& out, const Pair& value) { out = Json::array({value.source, value.destination}); }

void from_json(const Json& in, Pair& value) { value = {in.at(0).get<int>(), in.at(1).get<int>()}; }

void to_json(Json& out, const Record& value) {
  static const Record blank;
  out["kind"] = value.kind;
  visit_optional_fields([&](const char* key, auto field) {
    if (value.*field != blank.*field) out[key] = value.*field;
  });
}

void from_json(const Json& in, Record& value) {
  in.at("kind").get_to(value.kind);
  visit_optional_fields([&](const char* key, auto field) {
    if (in.contains(key)) in.at(key).get_to(value.*field);
  });
}

}  // namespace cts
