// The host's side of a Drudger's sandbox: its folders, and the way in for a command.
#pragma once

#include "plugin/sandbox.hpp"
#include "workspace/worktree.hpp"

namespace drudge {

// Makes the sandbox if it is not usable.
void make_usable(const Sandbox& sandbox, const ProjectPaths& project);
// Ends what is left of a Session, inside and out, and readies the sandbox if git is to run in it. Returns its
// health.
Health quieten(const Sandbox& sandbox, const SessionId& session, const std::vector<Worktree>& worktrees);
// Removes it, with its home.
void demolish(const Sandbox& sandbox);

// Beside the relay.
fs::path proxy_socket(const SandboxSpec& spec);
bool goes_through_proxy(const Sandbox& sandbox, const Passage& passage);
// The command that runs this one inside. It is for the caller to see that the passage is open.
Program enter(const Sandbox& sandbox, Program command, const Passage& passage);

// A borrowed clone in a sandbox that encloses it, and otherwise a linked worktree.
Worktree worktree_in(const Sandbox& sandbox, const ProjectPaths& project, int slot,
                     const std::string& repository);

}  // namespace drudge
