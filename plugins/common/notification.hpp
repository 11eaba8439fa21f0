// A notification as text for a person.
#pragma once

#include <drudge/plugin.hpp>

#include "text.hpp"

namespace drudge::common {

inline std::string_view headline(sdk::View notification) {
  const std::string_view text = notification["text"].text();
  return text.substr(0, text.find('\n'));
}

inline std::string text_with_link(sdk::View notification) {
  std::string text{notification["text"].text()};
  return notification["link"] ? text.append("\n").append(notification["link"].text()) : text;
}

// For a receiver that reads tags and entities.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char& letter : text) {
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string_view{&letter, 1};
  }
  return escaped;
}

}  // namespace drudge::common
