// A plugin's file is named drudge-<kind>-<name>.so.
#pragma once

#include "plugin/loader.hpp"

namespace drudge {

std::string plugin_file_name(PluginKind kind, std::string_view name);
// Nothing for a file with any other name.
std::optional<PluginFile> as_plugin_file(const fs::path& path);
// Throws NotFound when there is no such file, and Invalid for one with any other name.
PluginFile plugin_file_at(const fs::path& path);

}  // namespace drudge
