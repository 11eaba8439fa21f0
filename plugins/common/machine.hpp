// What plugins read of the user's machine: variables, programs and settings files.
#pragma once

#include <drudge/plugin.hpp>
#include <filesystem>

namespace drudge::common {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

// Empty when it is not set.
std::string variable(const std::string& name);
sdk::Object all_variables();
fs::path home();

// The absolute folders of PATH.
std::vector<fs::path> search_path();
// Empty when there is none.
fs::path find_program(const fs::path& name);
// A plain file below the folder whose path ends so; empty when there is none. No link is followed.
fs::path find_ending(const fs::path& folder, std::string_view ending);
// Whether `path` is `folder` or lies below it, by their names alone.
bool is_within(const fs::path& path, const fs::path& folder);

// Empty when it is no readable file.
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view text);
// JSON as people save it, with comments and trailing commas. Null when it is something else.
sdk::Value parse_settings(std::string_view text);
inline sdk::Value read_settings(const fs::path& path) { return parse_settings(read_file(path)); }

inline sdk::Array to_array(const Strings& texts) { return sdk::Array(texts.begin(), texts.end()); }
inline void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace drudge::common
