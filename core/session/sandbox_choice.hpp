// From settings to a sandbox's backend, with its options and its networks checked.
#pragma once

#include "config/settings.hpp"
#include "plugin/sandbox.hpp"

namespace drudge {

// The value of sandbox.backend that stands for the best real sandbox on this machine.
constexpr std::string_view automatic_backend = "auto";

// The backend of this name, or the best one. It has no name, paths or mounts yet. Throws Invalid with the
// file and line at fault, and OutsideFailure, with each one's reason, when `auto` finds none that works.
SandboxSpec choose_backend(const PluginPath& plugins, const Settings& settings, const fs::path& root,
                           const std::string& name);
// The one that the settings name. For `auto`, that is `proven` if there is one, which saves trying each.
SandboxSpec choose_sandbox(const PluginPath& plugins, const Settings& settings, const fs::path& root,
                           const std::string& proven = {});

// The network of the agent, of setup, and of verify and hooks.
struct Networks {
  std::string agent;
  std::string setup;
  std::string verify;
};
Networks choose_networks(const Settings& settings, const Strings& supported);

// Checks the tables and the networks, and starts no backend. Returns warnings.
Strings check_sandbox_settings(const PluginPath& plugins, const Settings& settings);
// The same, and fills in the defaults that only a plugin knows.
void complete_sandbox_settings(const PluginPath& plugins, Settings& settings);

}  // namespace drudge
