#include "util/log.hpp"

#include <cstdio>

#include "util/secrets.hpp"
#include "util/time.hpp"

namespace drudge {
namespace {
LogLevel threshold = LogLevel::warn;
}

void set_log_level(LogLevel level) { threshold = level; }

bool is_logged(LogLevel level) { return level >= threshold; }

void log(LogLevel level, std::string_view message) {
  if (!is_logged(level)) return;
  std::fputs(fmt::format("{} {}: {}\n", iso(now()), name_of(level), mask_secrets(message)).c_str(), stderr);
}

}  // namespace drudge
