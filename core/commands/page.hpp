// A command's result as text for a person. Whatever is put on a page is stripped of terminal escapes.
#pragma once

#include "util/text.hpp"

namespace drudge {

enum class Tone { plain, strong, faint, good, attention, bad, active };

struct Cell {
  Cell(std::string words, Tone colour = Tone::plain) : text{std::move(words)}, tone{colour} {}
  Cell(const char* words, Tone colour = Tone::plain) : text{words}, tone{colour} {}

  std::string text;
  Tone tone;
};
using Row = std::vector<Cell>;

inline Row warning_row(std::string words) { return {{"warning:", Tone::attention}, std::move(words)}; }

struct Terminal {
  bool colour = false;
  // 0 when lines may be of any length.
  std::size_t width = 0;
};

class Page {
 public:
  explicit Page(Terminal terminal = {}) : terminal_{terminal} {}

  void line(const Cell& cell) { line(Row{cell}); }
  // The cells, separated by spaces.
  void line(const Row& cells);
  // A heading after an empty line, and then indented text.
  void section(const std::string& heading, const std::string& body = {});
  // Names and values. Those with no value are left out.
  void fields(const std::vector<std::pair<std::string, Cell>>& fields);
  // Each row is one line, and its last cell is cut to the terminal's width.
  void table(const Strings& headings, const std::vector<Row>& rows);
  // Content that is already text, such as a diff or a log.
  void content(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  std::string painted(const Cell& cell) const;

  Terminal terminal_;
  std::string text_;
};

}  // namespace drudge
