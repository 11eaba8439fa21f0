#include "model/forge_text.hpp"

#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::string_view marker_start = "<!-- drudge:";
constexpr std::string_view marker_end = " -->";

}  // namespace

std::string visible_text(std::string_view text) {
  // Code is matched so that it is kept: a comment inside it is there to be read. One that is never closed
  // hides the rest.
  static const Pattern comments{
      R"((?ms)(^```[^`\n]*\n.*?^```[ \t]*$|`[^`\n]+`)|<!--.*?(?:-->|\z)|^ {0,3}\[[^\]\n]*\]:[ \t]*(?:#|<>)[ \t]+[("'][^\n]*$)"};
  static const Pattern invisible{
      R"([\x{200B}\x{202A}-\x{202E}\x{2060}-\x{2069}\x{FEFF}\x{E0000}-\x{E007F}])"};
  const std::string plain = printable(replace_all(to_utf8(text), "\r\n", "\n"));
  return std::string{trim(invisible.replace(comments.replace(plain, R"(\1)"), ""))};
}

std::string defused(std::string_view text) {
  static const Pattern mention{R"((^|[^0-9A-Za-z])@([\w-]))"};
  static const Pattern command{R"((?m)^([ \t]*)/)"};
  const std::string plain =
      replace_all(printable(replace_all(mask_secrets(text), "\r", "")), "<!--", "<\u200B!--");
  return command.replace(mention.replace(plain, "\\1@\u200B\\2"), "\\1\u200B/");
}

std::string marker(std::string_view words) { return fmt::format("{}{}{}", marker_start, words, marker_end); }

std::optional<std::string> marker_in(std::string_view text) {
  text = trim(text);
  const std::size_t at = text.rfind(marker_start);
  // One in a quotation is somebody's reply to drudge.
  if (at == std::string_view::npos || (at > 0 && text[at - 1] != '\n') || !text.ends_with(marker_end))
    return std::nullopt;
  text.remove_suffix(marker_end.size());
  return std::string{text.substr(std::min(text.size(), at + marker_start.size()))};
}

std::string marked(std::string_view text, std::string_view words, std::size_t longest) {
  const std::string end = "\n\n" + marker(words);
  return clip(trim(text), longest - end.size()) + end;
}

}  // namespace drudge
