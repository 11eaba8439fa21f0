#include "util/text.hpp"

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <numeric>

#include "util/error.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

bool is_word_character(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

// Two neighbours that changed places count as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (a[i] == b[j] ? 0 : 1)});
      if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

// Passes each piece of a template to `visit(literal, name, placeholder)`; the last piece has no placeholder.
template <class Visit>
void scan_template(std::string_view rest, Visit visit) {
  for (auto close = rest.find("}}"); close != std::string_view::npos; close = rest.find("}}")) {
    const auto open = rest.rfind("{{", close);
    if (open == std::string_view::npos) {
      visit(rest.substr(0, close + 2), "", "");
    } else {
      visit(rest.substr(0, open), trim(rest.substr(open + 2, close - open - 2)),
            rest.substr(open, close + 2 - open));
    }
    rest.remove_prefix(close + 2);
  }
  visit(rest, "", "");
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\v\f";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string upper(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const auto end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) result.append(&part == parts.data() ? "" : separator).append(part);
  return result;
}

std::string list_some(const Strings& items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  const Strings shown{items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most)};
  return fmt::format("{} and {} more", join(shown, ", "), items.size() - most);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string first_line(std::string_view text) {
  text = trim(text);
  return std::string{trim(text.substr(0, text.find('\n')))};
}

std::string to_utf8(std::string_view bytes) {
  return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

std::string saved_text(std::string_view bytes, std::string_view source) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (to_utf8(bytes) != bytes || bytes.find('\0') != std::string_view::npos) {
    throw Invalid{fmt::format("cannot read {}: it is not UTF-8 text", source), Hint{"save it as UTF-8"}};
  }
  return replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

std::string clip(std::string_view text, std::size_t bytes) {
  constexpr std::string_view ellipsis = "…";
  if (text.size() <= bytes) return std::string{text};
  std::size_t end = bytes - std::min(bytes, ellipsis.size());
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return std::string{text.substr(0, end)}.append(ellipsis);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; })) {
    return std::string{text};
  }
  static const Pattern control{
      R"(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f])"};
  return control.replace(to_utf8(text), "");
}

std::string slug(std::string_view text, std::size_t longest) {
  std::string result;
  for (const char c : lower(text)) {
    if (is_word_character(c)) {
      result += c;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.size() > longest) result.resize(std::min(result.rfind('-', longest), longest));
  if (result.ends_with('-')) result.pop_back();
  return result;
}

std::string shell_words(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(lower(word), [](char c) {
      return is_word_character(c) || std::string_view{"-_./:=@%+,"}.find(c) != std::string_view::npos;
    });
    quoted.push_back(plain ? word : "'" + replace_all(word, "'", R"('\'')") + "'");
  }
  return join(quoted, " ");
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  const std::string wanted = lower(word.substr(0, 200));
  const auto best = std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(wanted, lower(candidate)); });
  return best == candidates.end() ? std::nullopt : std::optional{*best};
}

std::string fill_template(std::string_view pattern, const std::map<std::string, std::string>& values) {
  std::string result;
  scan_template(pattern, [&](std::string_view literal, std::string_view name, std::string_view placeholder) {
    const auto value = values.find(std::string{name});
    result.append(literal).append(value == values.end() ? placeholder : value->second);
  });
  return result;
}

Strings placeholders(std::string_view pattern) {
  Strings names;
  scan_template(pattern, [&](std::string_view, std::string_view name, std::string_view) {
    if (!name.empty()) names.emplace_back(name);
  });
  return names;
}

}  // namespace drudge
