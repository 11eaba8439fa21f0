#include "config/setting_key.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

json::Value& make_step(json::Value& parent, const SettingKey& key, std::size_t step) {
  const auto* index = std::get_if<std::size_t>(&key.steps[step]);
  if (parent.is_null()) parent = index != nullptr ? json::Value(json::Array{}) : json::Value(json::Object{});
  const auto refuse = [&](const std::string& problem) {
    throw Invalid{fmt::format("cannot set {}: {} {}", key.text(), key.part(0, step).text(), problem)};
  };
  if (index == nullptr) {
    if (!parent.is_object())
      refuse(parent.is_array() ? "is a list, so it needs a place such as [0]" : "is no table");
    return parent.get_object()[key.name(step)];
  }
  if (!parent.is_array()) refuse("is no list");
  json::Array& items = parent.get_array();
  if (*index > items.size()) refuse(fmt::format("has {} in this file", count_of(std::ssize(items), "item")));
  return *index < items.size() ? items[*index] : items.emplace_back(nullptr);
}

}  // namespace

SettingKey SettingKey::parse(std::string_view written) {
  static const Pattern step{R"re(^(?:\.([\w-]+)|\."([^"\\\pC]+)"|\[(\d{1,6})\]))re"};
  SettingKey key;
  for (std::string rest = fmt::format(".{}", trim(written)); !rest.empty();) {
    const auto found = key.steps.size() < json::deepest_nesting ? step.search(rest) : std::nullopt;
    if (!found) {
      throw Invalid{fmt::format("\"{}\" is not the name of a setting", clip(written, 80)),
                    Hint{"write it like limits.quiet or repositories[0].verify; see: drudge config show"}};
    }
    const Strings& parts = *found;
    key.steps.push_back(parts[3].empty() ? Step{parts[1] + parts[2]}
                                         : Step{std::size_t{std::stoul(parts[3])}});
    rest.erase(0, parts[0].size());
  }
  return key;
}

std::string SettingKey::text() const {
  static const Pattern bare{R"(^[\w-]+$)"};
  std::string written;
  for (const Step& step : steps) {
    if (const auto* word = std::get_if<std::string>(&step)) {
      if (!written.empty()) written += '.';
      written += bare.found_in(*word) ? *word : json::write(json::Value(*word));
    } else {
      written += fmt::format("[{}]", std::get<std::size_t>(step));
    }
  }
  return written;
}

std::string SettingKey::name(std::size_t step) const {
  const auto* word = step < steps.size() ? std::get_if<std::string>(&steps[step]) : nullptr;
  return word != nullptr ? *word : "";
}

SettingKey SettingKey::operator/(Step step) const {
  SettingKey longer = *this;
  longer.steps.push_back(std::move(step));
  return longer;
}

SettingKey SettingKey::part(std::size_t from, std::size_t to) const {
  return {
      {steps.begin() + static_cast<std::ptrdiff_t>(from), steps.begin() + static_cast<std::ptrdiff_t>(to)}};
}

bool is_list_of_tables(const json::Value& value) {
  return value.is_array() && !value.get_array().empty() &&
         std::ranges::all_of(value.get_array(), &json::Value::is_object);
}

const json::Value* value_at(const json::Value& document, const SettingKey& key) {
  const json::Value* value = &document;
  for (const SettingKey::Step& step : key.steps) {
    if (const auto* word = std::get_if<std::string>(&step)) {
      value = value->is_object() ? value->get_object().if_contains(*word) : nullptr;
    } else {
      value = value->is_array() ? value->get_array().if_contains(std::get<std::size_t>(step)) : nullptr;
    }
    if (value == nullptr) break;
  }
  return value;
}

void put_value(json::Value& document, const SettingKey& key, const std::optional<json::Value>& value) {
  if (!value && value_at(document, key) == nullptr) return;
  const std::size_t last = key.steps.size() - 1;
  json::Value* parent = &document;
  for (std::size_t step = 0; step < last; ++step) parent = &make_step(*parent, key, step);
  if (value) {
    make_step(*parent, key, last) = *value;
  } else if (parent->is_object()) {
    parent->get_object().erase(key.name(last));
  } else if (is_list_of_tables(*parent) && parent->get_array().size() == 1) {
    put_value(document, key.part(0, last), std::nullopt);
  } else {
    parent->get_array().erase(parent->get_array().begin() + std::get<std::size_t>(key.steps[last]));
  }
}

std::map<SettingKey, json::Value> leaves_of(const json::Value& value, const SettingKey& under) {
  std::map<SettingKey, json::Value> leaves;
  if (value.is_object()) {
    for (const auto& member : value.get_object())
      leaves.merge(leaves_of(member.value(), under / std::string{member.key()}));
  } else if (is_list_of_tables(value)) {
    for (std::size_t i = 0; i < value.get_array().size(); ++i)
      leaves.merge(leaves_of(value.get_array()[i], under / i));
  } else {
    leaves[under] = value;
  }
  return leaves;
}

}  // namespace drudge
