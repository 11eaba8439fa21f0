// Reads the layers of settings. Each throws Invalid with the file, the line and the nearest valid name.
#pragma once

#include "config/settings.hpp"
#include "util/environment.hpp"

namespace drudge {

// Texts that stand in for files, so that those can be checked before they are written.
using Unsaved = std::map<fs::path, std::string>;

// The defaults, then config.toml.
Settings load_machine_settings(const fs::path& home, const Unsaved& unsaved = {});
// Those, then drudge.toml, then .drudge/local.toml.
Settings load_project_settings(Settings machine, const fs::path& root, const Unsaved& unsaved = {});
// As if drudge.toml held `text`.
Settings load_project_settings(Settings machine, const fs::path& root, std::string_view text);

// Puts the variables of env_file in this process's environment, where they are not set. They replace those
// that a drudge which started this one took from the file, so a long-lived one hands on no old secret.
void load_env_file(const Settings& machine);
// NAME=VALUE lines, with optional `export`, quotes and comments.
Environment read_env_file(const fs::path& path);

}  // namespace drudge
