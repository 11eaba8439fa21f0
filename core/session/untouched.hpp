// Undoes a pass's writes to ignored files, which outlast a reset and would reach later checks and Tasks.
#pragma once

#include "session/run_directory.hpp"
#include "workspace/worktree.hpp"

namespace drudge {

// Just before the agent starts.
void mark_untouched(const RunDirectory& directory);
// If anything in the work tree has changed since then, removes its ignored files, for setup to make again.
void discard_if_touched(const Worktree& worktree, const RunDirectory& directory);

}  // namespace drudge
