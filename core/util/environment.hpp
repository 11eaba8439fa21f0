// Environment variables as values.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "util/text.hpp"

namespace drudge {

using Environment = std::map<std::string, std::string>;

Environment current_environment();
// An empty variable counts as unset.
std::optional<std::string> variable(const std::string& name);
// Of whoever runs this process.
std::string user_name();
// The variables that `names` list. A trailing `*` matches any ending.
Environment select(const Environment& all, const Strings& names);
Environment without(Environment all, const Strings& names);
Environment overlay(Environment base, const Environment& changes);

bool is_variable_name(std::string_view name);

}  // namespace drudge
