#include "config/toml_edit.hpp"

#include <toml++/toml.h>

#include "config/toml.hpp"
#include "util/error.hpp"

namespace drudge {
namespace {

// It stands after an equals sign, and not under a header.
bool is_inline(const toml::node& node) {
  if (node.is_array_of_tables()) return is_inline(node.as_array()->front());
  return !node.is_table() || node.as_table()->is_inline();
}

const toml::node* child_of(const toml::node& node, const SettingKey::Step& step) {
  if (const auto* name = std::get_if<std::string>(&step))
    return node.is_table() ? node.as_table()->get(*name) : nullptr;
  return node.is_array() ? node.as_array()->get(std::get<std::size_t>(step)) : nullptr;
}

// Proposes edits, best first. TOML has many ways to write one table, so some of them will not be valid.
class Editor {
 public:
  Editor(const std::string& text, const SettingKey& key)
      : text_{text.empty() || text.ends_with('\n') ? text : text + "\n"},
        key_{key},
        root_{toml::parse(text_)} {
    for (const SettingKey::Step& step : key.steps) {
      const toml::node* child = is_inline(*trail_.back()) ? nullptr : child_of(*trail_.back(), step);
      if (child == nullptr) break;
      trail_.push_back(child);
    }
  }

  // `wanted` is the whole document as it should be.
  Strings edits(const json::Value& wanted, const std::optional<json::Value>& value) const {
    const toml::node& deepest = *trail_.back();
    const std::size_t depth = trail_.size() - 1;
    if (depth == key_.steps.size() && !value) return {without(deepest)};
    if (is_inline(deepest)) {
      const std::size_t begin = offset_of(deepest.source().begin);
      return {std::string{text_}.replace(begin, offset_of(deepest.source().end) - begin,
                                         toml_literal(*value_at(wanted, key_.part(0, depth))))};
    }
    if (depth == key_.steps.size()) return {with_toml_value(without(deepest), key_, value)};
    Strings all;
    for (std::size_t step = trail_.size(); step-- > 0;) {
      if (trail_[step]->is_table()) all.push_back(with_line(step, *value));
    }
    all.insert(all.begin() + (depth + 1 == key_.steps.size() && !all.empty() ? 1 : 0), with_table(*value));
    return all;
  }

 private:
  // toml++ counts lines and characters from 1.
  std::size_t offset_of(toml::source_position position) const {
    std::size_t offset = 0;
    for (toml::source_index line = 1; line < position.line; ++line) offset = next_line(offset);
    for (toml::source_index column = 1; column < position.column && offset < text_.size(); ++column) {
      do {
        ++offset;
      } while (offset < text_.size() && (text_[offset] & 0xC0) == 0x80);
    }
    return offset;
  }

  std::size_t next_line(std::size_t offset) const { return text_.find('\n', offset) + 1; }

  std::string assignment(std::size_t from, const json::Value& value) const {
    return fmt::format("{} = {}\n", key_.part(from, key_.steps.size()).text(), toml_literal(value));
  }

  bool has_header(const toml::table& table) const { return text_[offset_of(table.source().begin)] == '['; }

  // Past the last of its own assignments, also of those with dotted keys; 0 when it has none.
  std::size_t end_of_lines(const toml::table& table) const {
    std::size_t end = 0;
    for (const auto& [name, member] : table) {
      if (is_inline(member)) {
        end = std::max(end, next_line(offset_of(member.source().end)));
      } else if (member.is_table() && !has_header(*member.as_table())) {
        end = std::max(end, end_of_lines(*member.as_table()));
      }
    }
    return end;
  }

  // With a line after the last one of the table that is so many steps down.
  std::string with_line(std::size_t step, const json::Value& value) const {
    const toml::table& table = *trail_[step]->as_table();
    const std::size_t place =
        std::max(step == 0 ? 0 : next_line(offset_of(table.source().begin)), end_of_lines(table));
    return std::string{text_}.insert(place,
                                     assignment(step, value) + (place == 0 && !text_.empty() ? "\n" : ""));
  }

  std::string with_table(const json::Value& value) const {
    const std::size_t last = key_.steps.size() - 1;
    SettingKey header = key_.part(0, last);
    const bool is_item =
        std::erase_if(header.steps, [](const auto& step) { return step.index() != 0; }) > 0 &&
        key_.name(last - 1).empty();
    return fmt::format("{}{}{}{}{}\n{}", text_, text_.empty() || text_.ends_with("\n\n") ? "" : "\n",
                       is_item ? "[[" : "[", header.text(), is_item ? "]]" : "]", assignment(last, value));
  }

  // The ends of its assignments and headers, by where their lines begin.
  void find_spans(const toml::node& node, std::map<std::size_t, std::size_t>& spans) const {
    const std::size_t line = offset_of({node.source().begin.line, 1});
    if (is_inline(node)) {
      spans[line] = offset_of(node.source().end);
    } else if (const auto* table = node.as_table()) {
      if (has_header(*table)) spans[line] = text_.find_first_not_of(']', text_.find(']', line));
      for (const auto& [name, member] : *table) find_spans(member, spans);
    } else {
      for (const toml::node& item : *node.as_array()) find_spans(item, spans);
    }
  }

  // A comment after what goes stays.
  std::string without(const toml::node& node) const {
    std::map<std::size_t, std::size_t> spans;
    find_spans(node, spans);
    std::string edited;
    std::size_t kept_from = 0;
    for (const auto& [begin, end] : spans) {
      edited += text_.substr(kept_from, begin - kept_from);
      kept_from = text_.find_first_not_of(" \t", end);
      if (text_[kept_from] == '\n') ++kept_from;
    }
    return edited + text_.substr(kept_from);
  }

  std::string text_;
  const SettingKey& key_;
  toml::table root_;
  // What the document has of the key's way, up to the first value that is inline.
  std::vector<const toml::node*> trail_{&root_};
};

// As text, since a whole number may come back as another kind of number.
std::string fingerprint(const json::Value& document) {
  std::string all;
  for (const auto& [key, value] : leaves_of(document)) all += key.text() + "=" + json::write(value) + "\n";
  return all;
}

bool reads_as(const std::string& text, const json::Value& wanted) try {
  return fingerprint(parse_toml(text, "the edit").values) == fingerprint(wanted);
} catch (const Invalid&) {
  return false;
}

}  // namespace

std::string with_toml_value(const std::string& text, const SettingKey& key,
                            const std::optional<json::Value>& value) {
  json::Value wanted = parse_toml(text, "the settings").values;
  if (!value && value_at(wanted, key) == nullptr) return text;
  put_value(wanted, key, value);
  if (const SettingKey parent = key.part(0, key.steps.size() - 1); value_at(wanted, parent) == nullptr)
    return with_toml_value(text, parent, std::nullopt);
  if (value && reads_as(text, wanted)) return text;
  for (std::string& edited : Editor{text, key}.edits(wanted, value)) {
    if (reads_as(edited, wanted)) return std::move(edited);
  }
  throw Invalid{fmt::format("cannot change {} without changing the rest of its file", key.text()),
                Hint{"edit the file by hand"}};
}

}  // namespace drudge
