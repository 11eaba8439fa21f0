// TOML files: read as JSON, and edited in place.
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

// A text, number, flag or list of those, as TOML writes it.
std::string toml_literal(const json::Value& value);

// The document with one key set, and its comments and layout as they were. `table` is a name such as "agent"
// or "repositories[1]". Throws Invalid when the document is written in a way that this cannot extend.
std::string with_toml_value(const std::string& text, const std::string& table, const std::string& key,
                            const json::Value& value);

}  // namespace drudge
