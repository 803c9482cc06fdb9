#include "features/doctor/settings.hpp"

#include <boost/algorithm/string.hpp>

#include "base/text.hpp"

namespace cts {
namespace {

using Items = std::vector<std::string>;

bool is_exclusion(const std::string& value) { return value.starts_with('^'); }

// Of "a,b", "a|b" or "^a,b". PyTorch, whose items are "key:value", ignores spaces.
Items items_of(const std::string& value) {
  return split(replaced(replaced(value.substr(is_exclusion(value) ? 1 : 0), " ", ""), "|", ","), ',');
}

// Empty unless the item has one.
std::string key_of(const std::string& item) { return item.substr(0, item.find(':') + 1); }

// Of items with one key, the last counts.
bool has_item(const std::string& value, const std::string& wanted) {
  bool is_there = false;
  for (const auto& item : items_of(value)) {
    if (boost::iequals(item, wanted)) {
      is_there = true;
    } else if (!key_of(wanted).empty() && key_of(item) == key_of(wanted)) {
      is_there = false;
    }
  }
  return is_there;
}

bool covers(const std::string& present, const std::string& wanted) {
  if (!is_exclusion(wanted) && key_of(wanted).empty()) return boost::iequals(present, wanted);
  const Items items = items_of(wanted);
  return is_exclusion(present) == is_exclusion(wanted) &&
         std::ranges::all_of(items, [&](const auto& item) { return has_item(present, item); });
}

std::string merged(const std::string& present, const std::string& wanted) {
  if (is_exclusion(wanted) && is_exclusion(present)) return present + "," + wanted.substr(1);
  if (key_of(wanted).empty()) return wanted;
  Items items = split(replaced(present, " ", ""), ',');
  std::erase_if(items, [&](const auto& item) { return key_of(item) == key_of(wanted); });
  items.push_back(wanted);
  return joined(items, ",");
}

}  // namespace

std::vector<std::string> variables_of(const std::vector<Client>& clients) {
  std::vector<std::string> names;
  for (const Client& client : clients) {
    names.insert(names.end(), client.shares_a_gpu_if.names.begin(), client.shares_a_gpu_if.names.end());
    for (const LinkLimit& limit : client.link_limits) names.push_back(limit.setting.name);
    for (const Feature& feature : client.features) {
      if (feature.workaround && feature.workaround->kind == WorkaroundKind::environment)
        names.push_back(feature.workaround->name);
      for (const Condition* condition : {&feature.turned_on_by, &feature.turned_off_by})
        names.insert(names.end(), condition->names.begin(), condition->names.end());
    }
  }
  return names;
}

std::optional<std::string> variable_meeting(const Condition& condition, const Variables& present) {
  for (const auto& name : condition.names) {
    if (!present.contains(name)) continue;
    const auto is_there = [&](const auto& value) { return has_item(present.at(name), value); };
    if (condition.values.empty() || std::ranges::any_of(condition.values, is_there)) return name;
    break;
  }
  return std::nullopt;
}

bool is_made(const Workaround& setting, const Variables& present) {
  const auto found = present.find(setting.name);
  const auto does = [&](const std::string& value) { return covers(found->second, value); };
  return found != present.end() && (does(setting.value) || std::ranges::any_of(setting.also, does));
}

Workaround switch_for(const Feature& feature, const Variables& present) {
  Workaround setting = feature.workaround.value();
  if (contains(feature.turned_on_by.names, setting.name))
    setting.name = variable_meeting(feature.turned_on_by, present).value_or(setting.name);
  if (present.contains(setting.name)) setting.value = merged(present.at(setting.name), setting.value);
  return setting;
}

}  // namespace cts
