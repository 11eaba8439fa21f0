// The steps that start passes. The caller holds the Task's lock,
// unless the function takes an id.
#pragma once

#include "session/launch.hpp"

namespace drudge {

// The first Session of a Task that starts: the pass that it is owed, or else its agent.
Draft draft_start(const Site& site, const Project& project, Task task, Changes changes, Starter starter);

// False when no Drudger is free. One that cannot start is recorded as failed, so that the Task goes on
// without it. Throws HeldBack when it only has to wait.
bool launch_pass(Site& site, const Project& project, const Task& task, const Changes& changes,
                 const PassRequest& request, Starter starter = Starter::pipeline);

// A person's. A refusal changes nothing.
Session start_pass(Site& site, const TaskId& id, PassRequest request, Starter starter);
enum class Sequence { as_written, one_by_one };
// Nothing, with nothing changed, when the description has no checklist to split by.
std::optional<Pass> split_checklist(Site& site, const TaskId& id, PassRequest request, Sequence sequence);

// Records where the work deletes, skips or weakens tests.
void look_at_tests(Site& site, const Project& project, const Task& task, const Changes& changes);

}  // namespace drudge
