#include "commands/page.hpp"

#include <algorithm>
#include <array>

namespace drudge {
namespace {

constexpr std::size_t narrowest_last_cell = 24;

std::size_t characters(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

std::string Page::painted(const Cell& cell) const {
  constexpr std::array<std::string_view, 7> codes{"", "1", "2", "32", "33", "31", "36"};
  std::string text = printable(cell.text);
  if (!terminal_.colour || cell.tone == Tone::plain || text.empty()) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(cell.tone)), text);
}

void Page::line(const Row& cells) {
  Strings parts;
  for (const Cell& cell : cells) {
    if (!cell.text.empty()) parts.push_back(painted(cell));
  }
  text_ += join(parts, " ") + "\n";
}

void Page::section(const std::string& heading, const std::string& body) {
  if (!text_.empty()) text_ += "\n";
  line(Cell{heading, Tone::strong});
  for (const std::string& text : lines(body)) line(text.empty() ? text : "  " + text);
}

void Page::fields(const std::vector<std::pair<std::string, Cell>>& fields) {
  std::size_t width = 0;
  for (const auto& [name, value] : fields) width = std::max(width, value.text.empty() ? 0 : name.size());
  for (const auto& [name, value] : fields) {
    if (value.text.empty()) continue;
    line({{fmt::format("{:{}} ", name, width), Tone::faint},
          {replace_all(trim(value.text), "\n", "\n" + std::string(width + 2, ' ')), value.tone}});
  }
}

void Page::table(const Strings& headings, const std::vector<Row>& rows) {
  std::vector<Row> all;
  if (!headings.empty()) all.emplace_back();
  for (const std::string& heading : headings) all.front().emplace_back(heading, Tone::faint);
  all.insert(all.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths;
  for (Row& row : all) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = printable(first_line(row[i].text));
      widths[i] = std::max(widths[i], characters(row[i].text));
    }
  }
  for (Row& row : all) {
    std::string text;
    std::size_t used = 0;
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      text += painted(row[i]) + std::string(widths[i] - characters(row[i].text) + 2, ' ');
      used += widths[i] + 2;
    }
    Cell& last = row.back();
    if (terminal_.width >= used + narrowest_last_cell) last.text = clip(last.text, terminal_.width - used);
    text += painted(last);
    text_ += text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
  }
}

void Page::content(std::string_view text) {
  text_ += printable(text);
  if (!text.empty() && !text.ends_with('\n')) text_ += "\n";
}

}  // namespace drudge
