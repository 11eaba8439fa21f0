// What a work tree holds that its HEAD does not.
#pragma once

#include "workspace/git.hpp"

namespace drudge {

struct TreeStatus {
  // Empty on a branch that has no commit.
  Commit head;
  // Empty when HEAD is detached.
  std::string branch;
  // Changed, deleted, conflicted and untracked files. Ignored ones are not looked at.
  Strings files;
  Strings conflicts;
  // Submodules with changes of their own, or at another commit.
  Strings submodules;
  // Repositories that were made or cloned inside, which git cannot hold.
  Strings nested;

  bool is_clean() const { return files.empty() && submodules.empty() && nested.empty(); }
};

TreeStatus read_status(const Git& git);
// Makes the index agree with these files as they are on disk.
void stage(const Git& git, const Strings& files);

}  // namespace drudge
