// What `config check` does beyond reading the files.
#pragma once

#include "config/settings.hpp"

namespace drudge {

// Checks what the settings name: plugins with their options, and files. Returns warnings, and throws Invalid.
Strings check_named_things(const fs::path& home, const Settings& settings);

}  // namespace drudge
