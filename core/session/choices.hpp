// From settings to the plugins that they name, with those plugins' own options checked.
#pragma once

#include "config/deployments.hpp"
#include "plugin/harness.hpp"
#include "plugin/platform.hpp"
#include "plugin/sandbox.hpp"

namespace drudge {

// A table under [agents] or [sandboxes]; empty when there is none.
PluginTable table_of(const std::map<std::string, PluginTable>& section, const std::string& name);
// The plugin that a table names, or else the table's own name. `key` is the table's.
std::string plugin_behind(const Settings& settings, PluginTable table, const std::string& key,
                          const std::string& name);

// A `model` that is not empty replaces the harness's own. Throws Invalid with the file and line at fault.
Harness choose_harness(const PluginPath& plugins, const Settings& settings, const std::string& name,
                       const std::string& model = {});
// The agent's program, by its full path. Throws OutsideFailure when it is not installed.
fs::path find_agent_program(const Harness& harness, const HarnessTraits& traits, const fs::path& root);

// Throws Invalid when there is no such forge plugin, or its API cannot do what a setting asks for.
Plugin choose_forge(const PluginPath& plugins, const Settings& settings);

// Throws Invalid with the file and line at fault.
Platform choose_platform(const PluginPath& plugins, const Settings& settings, const DeploymentTable& table);
// The entry of config.toml for its address. Throws Invalid, with the entry to add, when there is none.
const Credentials& platform_credentials(const Settings& settings, const DeploymentTable& table,
                                        const Platform& platform);

// Checks every plugin's table. One whose plugin is neither installed nor used gives only a warning.
Strings check_plugin_settings(const PluginPath& plugins, const Settings& settings);

}  // namespace drudge
