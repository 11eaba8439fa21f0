// A person's commands that stop a Task, or take it out of drudge's hands. Each returns once no process of the
// Task is left and its work is kept.
#pragma once

#include "session/site.hpp"

namespace drudge {

void stop_task(Site& site, const TaskId& id, const std::string& actor);
// Pauses, and stops every Task that is under way. Returns them.
std::vector<TaskId> stop_all(Site& site, const std::string& actor);
void cancel_task(Site& site, const TaskId& id, const std::string& actor, const std::string& reason);
// A Task of a project gets its branch, if it has none.
void take_task(Site& site, const TaskId& id, const std::string& actor);
void hand_task_back(Site& site, const TaskId& id, const std::string& actor);
// Its run directories and its branches without commits go too. Throws Conflict while it is under way.
void delete_task(Site& site, const TaskId& id);

}  // namespace drudge
