// Which of a person's actions a Task's state allows. The commands refuse by it, and the fronts offer by it.
#pragma once

#include "model/task.hpp"

namespace drudge {

enum class Action { queue, run, resume, rerun, accept, retry, stop, cancel, take, handback };
BOOST_DESCRIBE_ENUM(Action, queue, run, resume, rerun, accept, retry, stop, cancel, take, handback)

// Only `rerun` asks how many Sessions the Task has had.
bool allows(const Task& task, Action action, std::size_t sessions = 0);
std::vector<Action> allowed_actions(const Task& task, std::size_t sessions);

}  // namespace drudge
