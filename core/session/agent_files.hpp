// The agent's own files in a sandbox. It gets copies, so that nothing it does reaches the user's settings or
// hooks. Only a login's new values come back.
#pragma once

#include "plugin/sandbox.hpp"

namespace drudge {

// The host's side of the sandbox's copy.
fs::path copy_of(const SandboxSpec& spec, const AgentFile& file);

// Replaces the copies of the settings, and of a login that has been lost or spoilt.
void supply_agent_files(const SandboxSpec& spec);

// A refresh makes the old token worthless, so whichever side has refreshed a login gives it to the other.
void share_logins(const SandboxSpec& spec);

// Shares the logins a last time, and removes the copies that the next Session's setup could read.
void withdraw_agent_files(const SandboxSpec& spec);

}  // namespace drudge
