// Submodules in a workspace, at any depth.
#pragma once

#include "workspace/git.hpp"

namespace drudge {

// Those at the top, but for any that a sparse checkout hides.
Strings submodule_paths(const Git& git);
// Puts each at the commit that its parent records. One that the user's `checkout` has is cloned from there,
// which needs no network and no credentials.
void update_submodules(const Git& git, const fs::path& checkout);
// Throws away their uncommitted changes, and returns those that are checked out to their recorded commits.
void reset_submodules(const Git& git);

}  // namespace drudge
