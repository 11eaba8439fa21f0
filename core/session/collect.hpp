// The git side of close-out: first what the workspace holds is made safe, and only then is it cleaned.
#pragma once

#include "session/run_directory.hpp"
#include "workspace/worktree.hpp"

namespace drudge {

// Parks what is uncommitted and rescues commits made off the branch. `change` is null for a repository that
// the Task does not work in. `reached` is the last stage that the Session began.
std::vector<Kept> collect(const Worktree& worktree, const TaskId& task, Change* change, Stage reached,
                          const Provided& provided);

// Returns the worktree to the base, which frees the Task's branch.
void clean(const Worktree& worktree, const Change* change);

}  // namespace drudge
