// Diagnostics, one line each on stderr.
#pragma once

#include <string_view>

#include "util/types.hpp"

namespace drudge {

enum class LogLevel { debug, info, warn, error };
BOOST_DESCRIBE_ENUM(LogLevel, debug, info, warn, error)

// The default is `warn`.
void set_log_level(LogLevel level);
bool is_logged(LogLevel level);
void log(LogLevel level, std::string_view message);

}  // namespace drudge
