// Looks after Drudgers between Sessions.
#pragma once

#include "model/change.hpp"
#include "session/site.hpp"

namespace drudge {

// Parks what an idle Drudger's workspace holds, and notes its health. Does nothing to an occupied one.
std::vector<Kept> park_idle(Site& site, const ProjectRecord& project, int slot);

// Parks what the workspace holds, then removes it, the sandbox and the slot. `evict` stops the Task that
// occupies it, or throws.
std::vector<Kept> nuke(Site& site, const ProjectRecord& project, int slot,
                       const std::function<void(const TaskId&)>& evict);

}  // namespace drudge
