// The rules for settings that their types do not express.
#pragma once

#include "config/settings.hpp"

namespace drudge {

// Throws Invalid, naming the file and line.
void validate(const Settings& settings);

// "./api/" is "api", and "" is ".".
std::string normal_path(const std::string& path);

}  // namespace drudge
