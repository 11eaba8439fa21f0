// Looks after Tasks' pull requests: one read of the forge for all of them, and then each Task's next step.
#pragma once

#include "pipeline/forge/round.hpp"

namespace drudge {

// Throws a ForgeFailure that concerns every request. Any other failure blocks its Task.
void tend(Round& round, const std::vector<TaskId>& tasks);

}  // namespace drudge
