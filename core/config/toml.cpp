#include "config/toml.hpp"

#include <toml++/toml.h>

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

// toml++ counts lines and characters from 1.
std::size_t offset_of(std::string_view text, toml::source_position position) {
  std::size_t offset = 0;
  for (toml::source_index line = 1; line < position.line; ++line) offset = text.find('\n', offset) + 1;
  for (toml::source_index column = 1; column < position.column && offset < text.size(); ++column) {
    do {
      ++offset;
    } while (offset < text.size() && (text[offset] & 0xC0) == 0x80);
  }
  return offset;
}

}  // namespace

TomlDocument parse_toml(std::string_view text, const std::string& source) {
  TomlDocument document;
  document.values =
      Converter{source, document.origins}.convert(parse_table(text, source), "", 0).get_object();
  return document;
}

std::string toml_literal(const json::Value& value) {
  if (!value.is_array()) return json::write(value);
  Strings items;
  for (const json::Value& item : value.get_array()) items.push_back(toml_literal(item));
  return fmt::format("[{}]", join(items, ", "));
}

std::string with_toml_value(const std::string& text, const std::string& table, const std::string& key,
                            const json::Value& value) {
  const toml::table document = parse_table(text, "the settings");
  const std::string line = fmt::format("{} = {}\n", key, toml_literal(value));
  std::string edited = text.empty() || text.ends_with('\n') ? text : text + "\n";
  const toml::table* parent = document.at_path(table).as_table();
  if (parent == nullptr) {
    const std::string name = table.substr(0, table.find('['));
    edited += name == table ? fmt::format("\n[{}]\n{}", name, line) : fmt::format("\n[[{}]]\n{}", name, line);
  } else if (const toml::node* old = parent->get(key)) {
    const std::size_t begin = offset_of(edited, old->source().begin);
    edited.replace(begin, offset_of(edited, old->source().end) - begin, toml_literal(value));
  } else {
    edited.insert(edited.find('\n', offset_of(edited, parent->source().begin)) + 1, line);
  }
  if (!parse_table(edited, "the edited settings").at_path(table)[key]) {
    throw Invalid{fmt::format("cannot set {}.{}: its table has no header of its own", table, key),
                  Hint{"edit the file by hand"}};
  }
  return edited;
}

}  // namespace drudge
