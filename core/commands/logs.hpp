// The scheduler's log, as a person reads it.
#pragma once

#include "commands/page.hpp"
#include "scheduler/log_file.hpp"

namespace drudge {

Row describe_log_line(const LogLine& line);

}  // namespace drudge
