// Reads the layers of settings. Each throws Invalid with the file, the line and the nearest valid name.
#pragma once

#include "config/settings.hpp"
#include "util/environment.hpp"

namespace drudge {

// The defaults, then config.toml.
Settings load_machine_settings(const fs::path& home);
// Those, then drudge.toml, then .drudge/local.toml.
Settings load_project_settings(Settings machine, const fs::path& root);
// As if drudge.toml held `text`, so that a file can be checked before it is written.
Settings load_project_settings(Settings machine, const fs::path& root, std::string_view text);

// Puts the variables of env_file in this process's environment, where they are not set. They replace those
// that a drudge which started this one took from the file, so a long-lived one hands on no old secret.
void load_env_file(const Settings& machine);
// NAME=VALUE lines, with optional `export`, quotes and comments.
Environment read_env_file(const fs::path& path);

}  // namespace drudge
