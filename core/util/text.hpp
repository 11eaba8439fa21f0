// Small operations on UTF-8 text. Letter case means ASCII letter case.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drudge {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// A separator at the very end yields no empty last part.
Strings split(std::string_view text, char separator);
inline Strings lines(std::string_view text) { return split(text, '\n'); }
std::string join(const Strings& parts, std::string_view separator);
// "a, b, c and 4 more"
std::string list_some(const Strings& items, std::size_t most = 8);
// "1 file", "2 files"
std::string count_of(std::int64_t count, std::string_view noun);
std::string first_line(std::string_view text);

// Replaces bytes that are not UTF-8.
std::string to_utf8(std::string_view bytes);
// Text as an editor saved it, without its byte order mark and with plain line endings.
// Throws Invalid, naming `source`, when it is not UTF-8 text.
std::string saved_text(std::string_view bytes, std::string_view source);
// At most `bytes` long, cut between characters, and ending in an ellipsis when cut.
std::string clip(std::string_view text, std::size_t bytes);
// Without terminal escapes and control characters, but for line breaks and tabs.
std::string printable(std::string_view text);

// Lower-case letters and digits joined by dashes, cut at a word.
std::string slug(std::string_view text, std::size_t longest);
// The words as one shell command that means exactly them.
std::string shell_words(const Strings& words);
// The candidate that `word` most likely misspells.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);

// Replaces each known {{name}} once, so that a value is never read as a template.
std::string fill_template(std::string_view pattern, const std::map<std::string, std::string>& values);
Strings placeholders(std::string_view pattern);

}  // namespace drudge
