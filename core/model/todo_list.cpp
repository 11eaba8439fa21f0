#include "model/todo_list.hpp"

#include <algorithm>

#include "model/outline.hpp"
#include "util/patterns.hpp"

namespace drudge {

std::vector<TodoItem> open_items(std::string_view markdown) {
  static const Pattern item{R"(^(\s*(?:[-*+]|\d{1,9}[.)])\s+)(?:\[([ xX])\](?:\s+|$))?(.*)$)"};
  static const Pattern rule{R"(^\s*(?:[-*]\s*){3,}$)"};
  static const Pattern comment{R"((?ms)^ ?<!--.*?-->)"};
  std::vector<TodoItem> items;
  std::map<std::string, int> seen;
  // Of the item being read: where its marker and its text begin, and whether it is wanted.
  std::optional<std::size_t> marker_at;
  std::size_t text_at = 0;
  bool is_open = false;
  Fences fences;
  for (const std::string& line : lines(comment.replace(replace_all(markdown, "\u00a0", " "), ""))) {
    const std::size_t indent = line.find_first_not_of(" \t");
    const bool is_inside = marker_at && (fences.is_open() || indent > *marker_at + 1 ||
                                         (line.starts_with('\t') && indent > *marker_at));
    const bool in_code = fences.is_code(line);
    if (is_inside) {
      if (is_open) items.back().details += line.substr(std::min({indent, text_at, line.size()})) + "\n";
      continue;
    }
    marker_at.reset();
    const auto match = in_code || rule.found_in(line) ? std::nullopt : item.search(line);
    if (!match) continue;
    marker_at = indent;
    text_at = (*match)[1].size();
    is_open = lower((*match)[2]) != "x" && !trim((*match)[3]).empty();
    const std::string title{trim((*match)[3])};
    const int namesakes = seen[title]++;
    if (is_open) items.push_back({title, {}, namesakes, !(*match)[2].empty()});
  }
  for (TodoItem& found : items) found.details = std::string{trim(found.details)};
  return items;
}

}  // namespace drudge
