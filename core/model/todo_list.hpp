// Work written down as a Markdown list.
#pragma once

#include "util/text.hpp"

namespace drudge {

struct TodoItem {
  std::string title;
  // The lines indented below it, nested items among them.
  std::string details;
  // How many items before it, open or not, have the same title.
  int namesakes = 0;
  bool has_box = false;
};

// The outermost list items, bulleted or numbered, but for those that are ticked. Code blocks hold no items.
std::vector<TodoItem> open_items(std::string_view markdown);

}  // namespace drudge
