#include "config/deployments.hpp"

#include <algorithm>

#include "config/credentials.hpp"
#include "config/validate.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

DeploymentTable read_table(const Settings& settings, std::size_t index) try {
  DeploymentTable table{{}, fmt::format("deployments[{}]", index), settings.deployments[index]};
  for_each_member<DeploymentSettings>([&](std::string_view name, auto member) {
    const auto entry = table.options.extract(std::string{name});
    if (!entry) return;
    const json::Value value = json::from(entry.mapped());
    json::Reader{value, json::UnknownKeys::refuse, fmt::format("{}.{}", table.key, name)}.read(table.*member);
  });
  table.plugin = lower(trim(table.plugin));
  if (table.name.empty()) table.name = table.plugin;
  if (table.repository.empty() && settings.repositories.size() == 1)
    table.repository = settings.repositories.front().path;
  if (!table.repository.empty()) table.repository = normal_path(table.repository);
  return table;
} catch (const json::BadValue& error) {
  settings.refuse(error.key, error.what(), Hint{error.hint()});
}

}  // namespace

std::vector<DeploymentTable> deployment_tables(const Settings& settings) {
  std::vector<DeploymentTable> tables;
  for (std::size_t i = 0; i < settings.deployments.size(); ++i) {
    DeploymentTable table = read_table(settings, i);
    const auto require = [&](bool holds, std::string_view name, std::string_view problem) {
      const std::string key = fmt::format("{}.{}", table.key, name);
      if (!holds)
        settings.refuse(settings.origins.contains(key) ? key : table.key, fmt::format("{} {}", key, problem));
    };
    require(!table.plugin.empty(), "plugin", "is needed");
    require(std::ranges::count(tables, table.name, &DeploymentTable::name) == 0, "name",
            "must tell it from the other tables");
    require(settings.repository(table.repository) != nullptr, "repository",
            "must be the path of one of the project's repositories");
    require(table.url.empty() || parse_remote(table.url).value_or(RemoteUrl{}).is_http(), "url",
            "must start with https:// or http://");
    require(table.poll > 0s, "poll", "must be longer than 0");
    require(table.timeout > 0s, "timeout", "must be longer than 0");
    require(table.fixes >= 0, "fixes", "cannot be negative");
    tables.push_back(std::move(table));
  }
  return tables;
}

const Credentials* credentials_for(const Settings& settings, const std::string& url) {
  const auto plain = [](const std::string& text) {
    return parse_remote(text).value_or(RemoteUrl{}).web_url();
  };
  const auto found = std::ranges::find_if(
      settings.credentials, [&](const Credentials& entry) { return plain(entry.url) == plain(url); });
  return found == settings.credentials.end() ? nullptr : &*found;
}

}  // namespace drudge
