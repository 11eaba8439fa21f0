// Copies ignored files, such as .env, from the user's checkout into a worktree.
#pragma once

#include "workspace/worktree.hpp"

namespace drudge {

struct Copied {
  Strings files;
  // One for each path that could not be copied.
  Strings warnings;
};

// Copies `paths`, and what the checkout's .worktreeinclude matches. A file that the worktree does not ignore
// is left out, since it would be committed.
Copied copy_ignored_files(const Worktree& worktree, const Strings& paths);

}  // namespace drudge
