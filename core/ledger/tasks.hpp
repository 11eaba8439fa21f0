// Tasks in the ledger. Every change to one is logged with the fields that it changed, so the log can rebuild
// it.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"
#include "util/json.hpp"

namespace drudge {

// An id matches in any letter case.
std::optional<Task> find_task(const Ledger& ledger, const TaskId& id);
// Throws NotFound.
Task get_task(const Ledger& ledger, const TaskId& id);
std::optional<Task> find_seeded_task(const Ledger& ledger, std::string_view seed_key);

// Gives the Task its times, its place, and an id if it has none. Throws Conflict when its id is taken.
void add_task(Transaction& transaction, Task& task);
// Adds a Task from elsewhere, whose id must be free. It keeps its times, and its place if it has one.
void restore_task(Transaction& transaction, Task& task);
// Logs the event with `details`, and with the changed fields under `changes`. A Task that becomes BLOCKED
// gets a failure on record, with the `summary` of the details or else its phase's standard one.
void save_task(Transaction& transaction, Task& task, std::string_view event, json::Object details = {});
// Its Sessions and Changes go with it; its events and its usage stay.
void remove_task(Transaction& transaction, const Task& task);

// Puts the Task just before `other` in the queue, at its priority.
void move_before(Transaction& transaction, Task& task, const Task& other);

std::vector<TaskId> children_of(const Ledger& ledger, const TaskId& parent);
// Tasks that have a Drudger or await drudge's next step: those in a merge line first, in its order.
std::vector<TaskId> tasks_in_pipeline(const Ledger& ledger);
std::vector<Task> oldest_tasks(const Ledger& ledger, std::optional<ProjectId> project, Status status,
                               int limit);
std::vector<TaskId> tasks_in_phase(const Ledger& ledger, Phase phase);
// The project's first Task, other than `task`, that is in one of these statuses and is no outside worker's.
std::optional<TaskId> other_task_in(const Ledger& ledger, const Task& task,
                                    const std::vector<Status>& statuses);
// The first Task before this one in the merge line of any of its base branches.
std::optional<TaskId> task_ahead_in_line(const Ledger& ledger, const Task& task);

}  // namespace drudge
