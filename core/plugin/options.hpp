// A plugin's own settings, checked against what it declares.
#pragma once

#include <map>

#include "plugin/loader.hpp"

namespace drudge {

using Options = std::map<std::string, RawJson>;

// The given options with the plugin's defaults filled in.
// Throws json::BadValue, whose key starts with `table`, for an unknown option or a wrong type.
Options checked_options(const Plugin& plugin, const Options& given, const std::string& table);

}  // namespace drudge
