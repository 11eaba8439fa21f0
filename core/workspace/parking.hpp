// Makes all that a worktree holds reachable from the user's repository, so that it can be reset or removed.
// The stash is never used, since worktrees share it with the user.
#pragma once

#include "model/change.hpp"
#include "util/error.hpp"
#include "workspace/worktree.hpp"

namespace drudge {

std::string parked_ref(const TaskId& task, const Commit& commit);

struct Parked {
  std::vector<Kept> kept;
  // The worktree's own uncommitted files, as a commit on top of its HEAD and of what was being merged.
  Commit leftovers;
};

// Moves a directory to the project's .drudge/parked/, and completes `kept` with its new path.
Kept move_aside(const ProjectPaths& project, const fs::path& directory, Kept kept);

// Commits the leftovers under refs/drudge/parked/<task>/, those of submodules too, and moves nested
// repositories to the project's .drudge/parked/.
Parked park(const Worktree& worktree, const TreeStatus& status, const TaskId& task);

// Brings parked leftovers back as uncommitted changes. False, with nothing changed, when they no longer
// apply.
bool unpark(const Worktree& worktree, const Commit& leftovers);

// Makes `<branch>-rescue[-N]` at `head`, or finds the one that is there.
Kept rescue(const Worktree& worktree, const Commit& head, const TaskId& task, const std::string& branch);
// Pins `head` under refs/drudge/ unless a ref reaches it.
std::vector<Kept> pin_if_unreachable(const Worktree& worktree, const Commit& head, const TaskId& task);

// For a worktree that is gone or misplaced: pins its last HEAD, and moves what is in its place to
// .drudge/parked/.
std::vector<Kept> salvage(const Worktree& worktree, const TaskId& task);

// An agent can break a clone in any way, so one that git fails on is moved to .drudge/parked/ whole. Throws
// the failure again for a linked worktree, and where the sandbox is at fault.
std::vector<Kept> give_up_on(const Worktree& worktree, const TaskId& task, const Error& failure);

// Parks or salvages a worktree in any state, and leaves it clean and detached, or gone.
std::vector<Kept> vacate(const Worktree& worktree, const TaskId& task);

}  // namespace drudge
