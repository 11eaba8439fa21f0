// The [[deployments]] tables, as far as they can be read without their plugins.
#pragma once

#include "config/settings.hpp"

namespace drudge {

// The keys that are drudge's own.
struct DeploymentSettings {
  std::string plugin;
  std::string name;
  std::string repository;
  // Empty for every base branch.
  std::string branch;
  // Empty for the platform's own.
  std::string url;
  Duration poll = 1min;
  Duration timeout = 20min;
  int fixes = 2;
};
BOOST_DESCRIBE_STRUCT(DeploymentSettings, (), (plugin, name, repository, branch, url, poll, timeout, fixes))

struct DeploymentTable : DeploymentSettings {
  // Such as "deployments[0]".
  std::string key;
  PluginTable options;
};

// Throws Invalid, naming the file and line.
std::vector<DeploymentTable> deployment_tables(const Settings& settings);

// The entry for exactly this address; null when config.toml has none.
const Credentials* credentials_for(const Settings& settings, const std::string& url);

}  // namespace drudge
