// Reads the part of the shell's language whose effect can be seen without running it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drudge::acp {

struct Word {
  // Without its quotes.
  std::string text;
  // The shell puts the names of files in its place.
  bool is_pattern = false;
};

struct Command {
  std::vector<Word> words;
  // The files of its redirections.
  std::vector<Word> reads;
  std::vector<Word> writes;
};

// The commands of a list or a pipeline. Nothing for a script with an expansion other than of file names, a
// group, a comment, a here-document or an open quote.
std::optional<std::vector<Command>> plain_commands(std::string_view script);

}  // namespace drudge::acp
