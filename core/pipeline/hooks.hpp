// Runs the project's hooks, one at a time and in order, in a process of their own.
#pragma once

#include "ledger/hooks.hpp"
#include "session/site.hpp"

namespace drudge {

// Whether it is on, and has what it needs on this machine.
bool is_active(const HookSettings& hook);

// Held by the process that runs the project's hooks, and by a hook that has outlived it.
inline fs::path hooks_lock(const Ledger& ledger, ProjectId project) {
  return ledger.lock_file(fmt::format("hooks-{}", project));
}

// Starts that process for each project that needs one. While a project's settings are broken, its hooks wait.
void run_hooks_soon(Site& site);
// Returns once none is owed, or at once if another process is at it.
void run_hooks(Site& site, const ProjectRecord& record);
// Throws Conflict unless the run went wrong.
void retry_hook(Site& site, std::int64_t id);

}  // namespace drudge
