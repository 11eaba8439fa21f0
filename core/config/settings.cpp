#include "config/settings.hpp"

#include <algorithm>

namespace drudge {

const RepositorySettings* Settings::repository(std::string_view path) const {
  const auto found = std::ranges::find(repositories, path, &RepositorySettings::path);
  return found == repositories.end() ? nullptr : &*found;
}

void Settings::refuse(const std::string& key, std::string_view message, Hint hint) const {
  const auto origin = origins.find(key);
  throw Invalid{
      origin == origins.end() ? std::string{message} : fmt::format("{}: {}", origin->second, message),
      hint.text.empty() ? Hint{"correct it, then run: drudge config check"} : std::move(hint)};
}

}  // namespace drudge
