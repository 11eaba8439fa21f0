// What people see of a Task on the forge, and what they say back: its one status comment and its labels, on
// its issue or else on its first pull request.
#pragma once

#include "pipeline/forge/round.hpp"

namespace drudge {

// Another installation may take its issue.
inline bool is_unclaimed(const Task& task) { return task.status == Status::inbox || !task.is_open(); }

// Makes them agree with the Task, and closes the issue of one that is DONE.
void display(Round& round, const TaskId& id);

// Posts the status comment of a Task that is about to be queued. Of several installations, the first to have
// posted has the issue: when that is another, returns who wrote its claim.
std::optional<std::string> claim(Round& round, const Task& task, const IssueLink& issue,
                                 const Strings& labels, const std::vector<forge::Comment>& comments);

// A trusted comment that follows a question sends the Task back to its agent.
void hear_answers(Round& round, const TaskId& id);

}  // namespace drudge
