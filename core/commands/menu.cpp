#include "commands/menu.hpp"

#include "util/error.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_text = 100;

// The format has no escapes, so a bar and a leading dash become look-alikes.
std::string shown(const std::string& text) {
  static const Pattern breaks{R"([\s\pZ\p{Cc}]+)"};
  const std::string line =
      replace_all(clip(trim(breaks.replace(printable(text), " ")), longest_text), "|", "¦");
  return line.starts_with('-') ? "‐" + line.substr(1) : line;
}

std::string quoted(const std::string& value) {
  static const Pattern special{R"(["'`$\\|\p{Cc}\p{Zl}\p{Zp}])"};
  if (special.found_in(value)) {
    throw Invalid{fmt::format("a menu's action cannot hold {}", clip(value, 200)),
                  Hint{"use a path or an address without quotes, backslashes, bars or dollar signs"}};
  }
  return fmt::format("\"{}\"", value);
}

}  // namespace

void Menu::add(const MenuItem& item) {
  Strings attributes{"emojize=false", "ansi=false"};
  if (app_ == MenuApp::swiftbar) attributes.emplace_back("symbolize=false");
  if (app_ == MenuApp::argos) attributes.emplace_back("useMarkup=false unescape=false");
  if (!item.link.empty()) attributes.push_back("href=" + quoted(item.link));
  for (std::size_t i = 0; i < item.argv.size(); ++i)
    attributes.push_back((i == 0 ? "bash=" : fmt::format("param{}=", i)) + quoted(item.argv[i]));
  if (!item.argv.empty()) attributes.emplace_back("terminal=false refresh=true");
  text_ += fmt::format("{}{} | {}\n", item.is_nested ? "--" : "", shown(item.text), join(attributes, " "));
}

}  // namespace drudge
