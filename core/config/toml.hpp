// TOML files: read as JSON.
#pragma once

#include <map>

#include "util/files.hpp"
#include "util/json.hpp"

namespace drudge {

constexpr std::size_t largest_settings_file = MiB;

struct TomlDocument {
  json::Object values;
  // By key, such as "repositories[0].base": "<source>:<line>".
  std::map<std::string, std::string> origins;
};

// Throws Invalid, naming the source and the line.
TomlDocument parse_toml(std::string_view text, const std::string& source);

// A value as TOML writes it on one line.
std::string toml_literal(const json::Value& value);

}  // namespace drudge
