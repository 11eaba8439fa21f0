// Regular expressions that run in linear time, and so are safe over untrusted text.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace drudge {

class Pattern {
 public:
  // Throws Invalid for a malformed expression.
  explicit Pattern(std::string_view expression);

  bool found_in(std::string_view text) const;
  // The first match, then each of its groups.
  std::optional<std::vector<std::string>> search(std::string_view text) const;
  // Replaces every match; \1 stands for the first group.
  std::string replace(std::string text, std::string_view with) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace drudge
