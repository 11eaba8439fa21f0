// The project that `plugin new` writes.
#pragma once

#include <map>

#include "plugin/loader.hpp"

namespace drudge {

// Each file's text, by its path in the project.
std::map<std::string, std::string> scaffold(PluginKind kind, const std::string& name);
// Checks the built plugin, from the project's folder.
std::string check_command(PluginKind kind, const std::string& name);

struct PluginUse {
  std::string file;
  std::string settings;
};
// What makes drudge use the plugin.
PluginUse use_of(PluginKind kind, const std::string& name);

}  // namespace drudge
