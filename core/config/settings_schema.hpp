// The JSON Schema of the settings files, made from the structs, the defaults and config/help.toml.
#pragma once

#include "util/json.hpp"

namespace drudge {

// A key that only config.toml may set has "x-machine-only".
json::Object settings_schema();

}  // namespace drudge
