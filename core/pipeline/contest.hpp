// Starts a Task's candidates, and sets them to work again. The caller holds the Task's lock, which is taken
// before any candidate's.
#pragma once

#include "session/launch.hpp"

namespace drudge {

// Throws whatever would stop one of them, and changes nothing.
void check_contest(const Site& site, const Project& project, const Task& task, const Changes& changes,
                   const Strings& players, Starter starter);
// Those for which no Drudger is free start when one is.
void begin_contest(Site& site, const TaskLock& lock, const Project& project, Task task,
                   const Strings& players, Starter starter, const Alongside& alongside);
// The message of the Task's order goes to each candidate.
void resume_contest(Site& site, const TaskLock& lock, const Project& project, Task task, Starter starter,
                    const Alongside& alongside = {});

}  // namespace drudge
