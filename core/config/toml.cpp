#include "config/toml.hpp"

#include <toml++/toml.h>

#include "config/setting_key.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace drudge {
namespace {

toml::table parse_table(std::string_view text, const std::string& source) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Invalid{fmt::format("{}:{}: this is not valid TOML: {}", source, error.source().begin.line,
                              error.description()),
                  Hint{"correct that line, then run: drudge config check"}};
  }
}

struct Converter {
  const std::string& source;
  std::map<std::string, std::string>& origins;

  json::Value convert(const toml::node& node, const std::string& key, std::size_t depth) const {
    const std::string origin = fmt::format("{}:{}", source, node.source().begin.line);
    if (depth > json::deepest_nesting) {
      throw Invalid{fmt::format("{}: it is nested over the limit of {} deep", origin, json::deepest_nesting)};
    }
    if (!key.empty()) origins[key] = origin;
    if (const auto* table = node.as_table()) {
      json::Object members;
      for (const auto& [name, member] : *table) {
        members[name.str()] =
            convert(member, fmt::format("{}{}{}", key, key.empty() ? "" : ".", name.str()), depth + 1);
      }
      return members;
    }
    if (const auto* array = node.as_array()) {
      json::Array items;
      for (const auto& item : *array)
        items.push_back(convert(item, fmt::format("{}[{}]", key, items.size()), depth + 1));
      return items;
    }
    if (const auto* text = node.as_string()) return json::Value(text->get());
    if (const auto* whole = node.as_integer()) return whole->get();
    if (const auto* number = node.as_floating_point()) return number->get();
    if (const auto* flag = node.as_boolean()) return flag->get();
    throw Invalid{fmt::format("{}: {} cannot be a date or a time", origin, key), Hint{"put it in quotes"}};
  }
};

}  // namespace

TomlDocument parse_toml(std::string_view text, const std::string& source) {
  TomlDocument document;
  document.values =
      Converter{source, document.origins}.convert(parse_table(text, source), "", 0).get_object();
  return document;
}

std::string toml_literal(const json::Value& value) {
  Strings items;
  if (value.is_array()) {
    for (const json::Value& item : value.get_array()) items.push_back(toml_literal(item));
    return fmt::format("[{}]", join(items, ", "));
  }
  if (!value.is_object()) return replace_all(json::write(value), "\x7f", "\\u007f");
  for (const auto& member : value.get_object()) {
    items.push_back(fmt::format("{} = {}", (SettingKey{} / std::string{member.key()}).text(),
                                toml_literal(member.value())));
  }
  return items.empty() ? "{}" : fmt::format("{{ {} }}", join(items, ", "));
}

}  // namespace drudge
