#include "util/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace drudge {
namespace {

bool is_listed(std::string_view name, const Strings& names) {
  return std::ranges::any_of(names, [&](std::string_view listed) {
    return listed.ends_with('*') ? name.starts_with(listed.substr(0, listed.size() - 1)) : name == listed;
  });
}

}  // namespace

Environment current_environment() {
  Environment all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      all.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return all;
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string user_name() {
  return variable("USER").value_or(variable("LOGNAME").value_or(fmt::format("user {}", getuid())));
}

Environment select(const Environment& all, const Strings& names) {
  Environment selected;
  for (const auto& entry : all) {
    if (is_listed(entry.first, names)) selected.insert(entry);
  }
  return selected;
}

Environment without(Environment all, const Strings& names) {
  std::erase_if(all, [&](const auto& entry) { return is_listed(entry.first, names); });
  return all;
}

Environment overlay(Environment base, const Environment& changes) {
  for (const auto& [name, value] : changes) base[name] = value;
  return base;
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && !contains("0123456789", name.substr(0, 1)) &&
         lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

}  // namespace drudge
