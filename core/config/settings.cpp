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

Money Settings::task_cost_limit() const {
  const auto [lower, higher] = std::minmax(limits.task_cost_usd, ceilings.task_cost_usd);
  return lower == Money{} ? higher : lower;
}

std::vector<Ceiling> Settings::cost_ceilings() const {
  std::vector<Ceiling> all{{Reach::machine, Period::month, ceilings.monthly_cost_usd},
                           {Reach::project, Period::month, limits.monthly_cost_usd},
                           {Reach::machine, Period::day, ceilings.daily_cost_usd},
                           {Reach::project, Period::day, limits.daily_cost_usd}};
  std::erase_if(all, [](const Ceiling& ceiling) { return ceiling.amount == Money{}; });
  return all;
}

}  // namespace drudge
