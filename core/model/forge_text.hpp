// Text on its way to a forge, and from one.
#pragma once

#include "util/text.hpp"

namespace drudge {

// What a reader of the page sees: without HTML comments and invisible characters, and with plain line
// endings.
std::string visible_text(std::string_view text);

// An agent's or a log's words, made harmless: secrets are masked, and an invisible character breaks each
// mention, each line that would be a command, and each HTML comment.
std::string defused(std::string_view text);

// An HTML comment by which drudge knows its own writing. It goes last.
std::string marker(std::string_view words);
// The words of the text's marker.
std::optional<std::string> marker_in(std::string_view text);
// The text, cut so that the whole is at most `longest` bytes, and then the marker.
std::string marked(std::string_view text, std::string_view words, std::size_t longest);

}  // namespace drudge
