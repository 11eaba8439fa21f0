// All that an outside worker may do: hold the lease on one Task, read its context, and report.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// The usual commands, but the Task, the owner and the Session are no parameters: they are always the worker's
// own, also after it has restarted.
Commands worker_commands(const TaskId& task, const std::string& owner);

}  // namespace drudge
