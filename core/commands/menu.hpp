// A menu as menu-bar programs read it: a line for each item, with its attributes after a bar.
#pragma once

#include "util/types.hpp"

namespace drudge {

// They share the format, but each reads other marks in an item's text, and xbar refuses the others'
// attributes.
enum class MenuApp { swiftbar, xbar, argos };
BOOST_DESCRIBE_ENUM(MenuApp, swiftbar, xbar, argos)

struct MenuItem {
  // Any text. It shows as it is, on one line.
  std::string text;
  // What a click opens, or runs.
  std::string link;
  Strings argv;
  // It stands in a menu under the item before.
  bool is_nested = false;
};

class Menu {
 public:
  explicit Menu(MenuApp app) : app_{app} {}

  // Throws Invalid for a link or an argument that the format cannot hold.
  void add(const MenuItem& item);
  // What stands before the first one is shown in the bar itself.
  void separate() { text_ += "---\n"; }
  const std::string& text() const { return text_; }

 private:
  MenuApp app_;
  std::string text_;
};

}  // namespace drudge
