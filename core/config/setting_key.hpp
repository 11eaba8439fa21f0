// The name of a place in a settings file, and the values at such places.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "util/json.hpp"
#include "util/text.hpp"

namespace drudge {

struct SettingKey {
  // A name in a table, or a place in a list.
  using Step = std::variant<std::string, std::size_t>;
  std::vector<Step> steps;

  // From such text as limits.quiet, repositories[0].verify or prices."gpt-5.1".input. Throws Invalid.
  static SettingKey parse(std::string_view written);
  std::string text() const;
  // Empty when that step is a place in a list, or there is none.
  std::string name(std::size_t step) const;
  SettingKey operator/(Step step) const;
  SettingKey part(std::size_t from, std::size_t to) const;

  bool operator==(const SettingKey&) const = default;
  bool operator<(const SettingKey& other) const { return steps < other.steps; }
};

bool is_list_of_tables(const json::Value& value);
// Null when there is none.
const json::Value* value_at(const json::Value& document, const SettingKey& key);
// Sets the value, making tables on the way, or removes it; a list of tables goes with its last one. Throws
// Invalid when the key leads through another kind of value, or would leave a gap in a list.
void put_value(json::Value& document, const SettingKey& key, const std::optional<json::Value>& value);
// Every value that is neither a table nor a list of tables, with `under` before its key.
std::map<SettingKey, json::Value> leaves_of(const json::Value& value, const SettingKey& under = {});

}  // namespace drudge
