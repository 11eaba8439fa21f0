// git's side of a forge. All of it runs on the host, in the user's repository, by commit id. Each throws
// ForgeFailure.
#pragma once

#include "forge/connection.hpp"

namespace drudge {

// Brings the remote-tracking branch up to date, and returns its tip.
Commit fetch_base(const Connection& forge, const std::string& branch);
// Gets the commits of a ref on the forge, and keeps them under refs/drudge/ for the Task. Returns their tip.
Commit fetch_for(const Connection& forge, const std::string& ref, const TaskId& task);
// Empty when the forge has no such branch.
Commit remote_tip(const Connection& forge, const std::string& branch);
// Moves the branch only from `expected`, which is empty for a new one. An empty `commit` deletes it.
void push(const Connection& forge, const std::string& branch, const Commit& commit, const Commit& expected);

// As `git ls-remote --tags` prints them.
std::string list_remote_tags(const Connection& forge);
// Gets a tag's commit, and leaves the user's own tags as they are.
void fetch_tag(const Connection& forge, const std::string& tag);
// Never replaces one.
void push_tag(const Connection& forge, const std::string& tag);

// Before a Task starts. A forge that cannot be reached stops nothing: the bases are then as they were last
// fetched. Throws Invalid when it is not set up.
void fetch_bases(Site& site, const Project& project, const Task& task);

}  // namespace drudge
