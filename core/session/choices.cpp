#include "session/choices.hpp"

#include <algorithm>

#include "plugin/forge.hpp"
#include "session/casting.hpp"
#include "session/sandbox_choice.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

std::string plugin_behind(const Settings& settings, const std::string& name) {
  return plugin_behind(settings, table_of(settings.agents, name), "agents." + name, name);
}

// A plugin that the settings name and that is not there is a wrong value at that line.
Plugin load_named(const PluginPath& plugins, PluginKind kind, const std::string& name,
                  const Settings& settings, const std::string& key) {
  try {
    return plugins.load(kind, name);
  } catch (const NotFound& error) {
    settings.refuse(key, error.what(), Hint{error.hint()});
  }
}

}  // namespace

PluginTable table_of(const std::map<std::string, PluginTable>& section, const std::string& name) {
  const auto found = section.find(name);
  return found == section.end() ? PluginTable{} : found->second;
}

std::string plugin_behind(const Settings& settings, PluginTable table, const std::string& key,
                          const std::string& name) {
  const json::Value alias = json::from(table["plugin"]);
  if (!alias.is_null() && !alias.is_string()) settings.refuse(key + ".plugin", key + ".plugin must be text");
  return alias.is_null() ? name : std::string{alias.get_string()};
}

Harness choose_harness(const PluginPath& plugins, const Settings& settings, const std::string& name,
                       const std::string& model) {
  PluginTable given = table_of(settings.agents, name);
  ladder_of(settings, name);
  given.erase("ladder");
  const std::string key = given.erase("plugin") > 0                 ? fmt::format("agents.{}.plugin", name)
                          : name == settings.agent.harness          ? "agent.harness"
                          : name == settings.review.audit_harness   ? "review.audit_harness"
                          : contains(settings.agent.fallback, name) ? "agent.fallback"
                                                                    : "";
  const Plugin plugin = load_named(plugins, PluginKind::agent, plugin_behind(settings, name), settings, key);
  if (!model.empty()) given["model"] = {json::encode(model)};
  try {
    return Harness{{plugin.file(), name, checked_options(plugin, given, "agents." + name)}};
  } catch (const json::BadValue& error) {
    settings.refuse(error.key, error.what(), Hint{error.hint()});
  }
}

fs::path find_agent_program(const Harness& harness, const HarnessTraits& traits, const fs::path& root) {
  const std::string name =
      contains(traits.program, "/") ? below(root, expand_home(traits.program)).string() : traits.program;
  if (auto program = find_program(name, current_environment())) return *program;
  const std::string correct = fmt::format("correct its path under [agents.{}]", harness.choice().name);
  throw OutsideFailure{
      fmt::format("cannot start the agent {}: {} {}", harness.choice().name, name,
                  contains(name, "/") ? "is not a program that can be run" : "is not on PATH"),
      Hint{traits.install.empty() ? "install it, or " + correct
                                  : fmt::format("install it ({}), or {}", traits.install, correct)}};
}

Plugin choose_forge(const PluginPath& plugins, const Settings& settings) {
  const std::string kind = lower(settings.forge.kind);
  Plugin plugin = load_named(plugins, PluginKind::forge, kind, settings, "forge.kind");
  const ForgeTraits traits = describe_forge(plugin);
  if (std::ranges::count(traits.methods, settings.merge.method) == 0) {
    settings.refuse("merge.method",
                    fmt::format("merge.method is {}, which the API of {} does not offer",
                                name_of(settings.merge.method), kind),
                    Hint{"choose among: " + join(json::to<Strings>(json::from(traits.methods)), ", ")});
  }
  if (!traits.reruns && settings.forge.reruns > 0 && settings.origins.contains("forge.reruns")) {
    settings.refuse("forge.reruns",
                    fmt::format("forge.reruns is set, but the API of {} cannot run a check again", kind),
                    Hint{"remove it"});
  }
  return plugin;
}

Platform choose_platform(const PluginPath& plugins, const Settings& settings,
                         const DeploymentTable& table) try {
  return {load_named(plugins, PluginKind::deployment, table.plugin, settings, table.key + ".plugin"),
          table.options, table.key};
} catch (const json::BadValue& error) {
  settings.refuse(settings.origins.contains(error.key) ? error.key : table.key, error.what(),
                  Hint{error.hint()});
}

const Credentials& platform_credentials(const Settings& settings, const DeploymentTable& table,
                                        const Platform& platform) {
  const std::string& url = table.url.empty() ? platform.public_url() : table.url;
  if (const Credentials* entry = credentials_for(settings, url)) return *entry;
  throw Invalid{fmt::format("drudge does not contact {} until config.toml names it", url),
                Hint{fmt::format("add this to config.toml in drudge's home, and set that "
                                 "variable:\n[[credentials]]\nurl = \"{}\"\ntoken_env = \"{}_TOKEN\"",
                                 url, upper(table.plugin))}};
}

Strings check_plugin_settings(const PluginPath& plugins, const Settings& settings) {
  Strings warnings;
  choose_harness(plugins, settings, settings.agent.harness);
  for (const std::string& name : settings.agent.fallback) choose_harness(plugins, settings, name);
  if (!settings.review.audit_harness.empty())
    choose_harness(plugins, settings, settings.review.audit_harness);
  for (const auto& [name, table] : settings.agents) {
    if (plugins.find(PluginKind::agent, plugin_behind(settings, name))) {
      choose_harness(plugins, settings, name);
    } else {
      warnings.push_back(fmt::format("{}: [agents.{}] is not used, since no such plugin is installed",
                                     settings.origins.at("agents." + name), name));
    }
  }
  for (std::string& warning : check_sandbox_settings(plugins, settings))
    warnings.push_back(std::move(warning));
  if (!settings.forge.is_local()) choose_forge(plugins, settings);
  for (const DeploymentTable& table : deployment_tables(settings)) {
    const Platform platform = choose_platform(plugins, settings, table);
    try {
      platform_credentials(settings, table, platform);
    } catch (const Invalid& error) {
      warnings.push_back(error.full_text());
    }
  }
  return warnings;
}

}  // namespace drudge
