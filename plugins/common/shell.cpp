#include "common/shell.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace drudge::common {
namespace {

// Splits at each position that `separates`, if it is not escaped, quoted or in parentheses.
template <class Separates>
std::vector<std::string_view> split_bare(std::string_view text, Separates separates) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  const auto cut = [&](std::size_t end) {
    if (const auto part = trim(text.substr(start, end - start)); !part.empty()) parts.push_back(part);
    start = end + 1;
  };
  char quote = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (is_one_of(letter, "'\"`")) {
      quote = letter;
    } else if (is_one_of(letter, "()")) {
      depth = std::max(0, depth + (letter == '(' ? 1 : -1));
    } else if (depth == 0 && separates(at)) {
      cut(at);
    }
  }
  cut(text.size());
  return parts;
}

std::string unquote(std::string_view word) {
  std::string plain;
  char quote = 0;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const char letter = word[at];
    const bool escapes = letter == '\\' && at + 1 < word.size() &&
                         (quote == 0 || (quote == '"' && is_one_of(word[at + 1], "\"\\$`")));
    if (escapes) {
      plain += word[++at];
    } else if (quote == 0 ? is_one_of(letter, "'\"") : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      plain += letter;
    }
  }
  return plain;
}

}  // namespace

std::vector<SimpleCommand> simple_commands(std::string_view script) {
  const auto ends_command = [&](std::size_t at) {
    const bool in_redirection =
        (at > 0 && is_one_of(script[at - 1], "<>")) || script.substr(at).starts_with("&>");
    return is_one_of(script[at], ";&|\n") && !in_redirection;
  };
  std::vector<SimpleCommand> commands;
  for (const std::string_view text : split_bare(script, ends_command)) {
    SimpleCommand& command = commands.emplace_back(SimpleCommand{std::string{text}, {}});
    for (const auto word : split_bare(text, [&](std::size_t at) { return is_one_of(text[at], " \t"); })) {
      command.words.push_back(unquote(word));
    }
  }
  return commands;
}

}  // namespace drudge::common
