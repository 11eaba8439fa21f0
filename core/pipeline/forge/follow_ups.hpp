// Follow-ups become issues.
#pragma once

#include "pipeline/forge/round.hpp"

namespace drudge {

// Opens an issue for each follow-up of a Task that has an issue or a pull request.
void file_follow_ups(Round& round, const TaskId& origin);

}  // namespace drudge
