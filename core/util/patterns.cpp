#include "util/patterns.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "util/error.hpp"

namespace drudge {

Pattern::Pattern(std::string_view expression)
    : compiled_{std::make_shared<const RE2>(std::string{expression}, RE2::Quiet)} {
  if (!compiled_->ok()) throw Invalid{fmt::format("bad pattern {}: {}", expression, compiled_->error())};
}

bool Pattern::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::vector<std::string>> Pattern::search(std::string_view text) const {
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(count));
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(), count)) {
    return std::nullopt;
  }
  std::vector<std::string> found;
  found.reserve(groups.size());
  for (const auto& group : groups) found.emplace_back(group.begin(), group.end());
  return found;
}

std::string Pattern::replace(std::string text, std::string_view with) const {
  RE2::GlobalReplace(&text, *compiled_, {with.data(), with.size()});
  return text;
}

}  // namespace drudge
