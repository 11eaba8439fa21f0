#include "agents/acp/script.hpp"

#include "common/text.hpp"

namespace drudge::acp {
using namespace common;
namespace {

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

class Reader {
 public:
  explicit Reader(std::string_view script) : rest_{script} {}

  std::optional<std::vector<Command>> commands() {
    std::vector<Command> all(1);
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      // Shells differ on whether this ends a command.
      if (take("&>")) return std::nullopt;
      if (take_one_of(";&|\n")) {
        all.emplace_back();
      } else if (!read_part(all.back())) {
        return std::nullopt;
      }
    }
    return all;
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  bool is_at(std::string_view letters) const { return !rest_.empty() && is_one_of(rest_.front(), letters); }
  bool take_one_of(std::string_view letters) { return is_at(letters) && take(rest_.substr(0, 1)); }
  void skip_blanks() {
    while (take_one_of(" \t") || take("\\\n")) {
    }
  }

  // A word, or a redirection.
  bool read_part(Command& command) {
    if (rest_.size() > 1 && is_one_of(rest_[1], "<>")) take_one_of("0123456789");
    const bool joins_streams = take(">&");
    std::vector<Word>* list = &command.words;
    if (take(">>") || take(">")) {
      list = &command.writes;
    } else if (take("<")) {
      list = &command.reads;
    }
    skip_blanks();
    const auto word = read_word();
    if (!word) return false;
    if (joins_streams) return is_number(word->text);
    list->push_back(*word);
    return true;
  }

  std::optional<Word> read_word() {
    constexpr std::string_view endings = " \t\n;&|<>";
    if (rest_.empty() || is_at(endings) || is_at("#~=!")) return std::nullopt;
    Word word;
    char quote = 0;
    while (!rest_.empty() && (quote != 0 || !is_at(endings))) {
      if (quote != '\'' && take("\\\n")) continue;
      const char letter = rest_.front();
      rest_.remove_prefix(1);
      if (letter == '\0' || (quote != '\'' && is_one_of(letter, "$`"))) return std::nullopt;
      if (quote == 0 && (is_one_of(letter, "(){}") || (letter == '~' && word.text.ends_with('='))))
        return std::nullopt;
      if (quote == 0 ? is_one_of(letter, "'\"") : letter == quote) {
        quote = quote == 0 ? letter : '\0';
      } else if (letter == '\\' && !rest_.empty() && (quote == 0 || (quote == '"' && is_at("\"\\$`")))) {
        word.text += rest_.front();
        rest_.remove_prefix(1);
      } else {
        word.text += letter;
        word.is_pattern = word.is_pattern || (quote == 0 && is_one_of(letter, "*?["));
      }
    }
    return quote == 0 ? std::optional{word} : std::nullopt;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<std::vector<Command>> plain_commands(std::string_view script) {
  return Reader{script}.commands();
}

}  // namespace drudge::acp
