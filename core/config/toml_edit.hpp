// Changes one key of a TOML document, and leaves its comments and layout as they were.
#pragma once

#include "config/setting_key.hpp"

namespace drudge {

// The document with the key set, or with no value, removed. Each edit is read back, and must have changed
// that key alone. Throws Invalid when there is no such edit.
std::string with_toml_value(const std::string& text, const SettingKey& key,
                            const std::optional<json::Value>& value);

}  // namespace drudge
