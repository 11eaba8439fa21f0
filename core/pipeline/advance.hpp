// Takes Tasks as far as they go without waiting. Every step is safe to repeat, so this is also recovery.
#pragma once

#include "pipeline/next_step.hpp"
#include "session/site.hpp"

namespace drudge {

// Brings the record up to what has happened: closes a Session that has ended, stops one that its Task no
// longer wants, and notes merges. It starts nothing and reads no settings.
Task settle(Site& site, const TaskLock& lock, const TaskId& id);

// Whether the Session that occupies the Task, if any, is to go on.
bool wants_its_session(const Ledger& ledger, const Task& task);

// What `next_step` needs to know of the Task. It runs no git and loads no plugin.
Facts gather_facts(const Ledger& ledger, const Settings& settings, Task task);

// Blocks the Task, with the failure as its reason. One that only has to wait for a latch, a ceiling or the
// end of a pause goes back to READY.
void set_aside(Site& site, const TaskLock& lock, const TaskId& id, const std::exception& failure);

// A step that fails sets the Task aside. Says whether the Task moved.
bool advance(Site& site, const TaskLock& lock, const TaskId& id);

enum class Busy { wait, skip };

// Advances every Task that has a Drudger or is under way, the merge lines first. `busy` is what to do about a
// Task that another process is advancing. Returns the Tasks that moved.
std::vector<TaskId> advance_all(Site& site, Busy busy);

// What a supervisor becomes. Its own Task goes first, so that it keeps its warm Drudger, unless a merge line
// waits for one.
void advance_after_session(Site& site, const TaskId& id);

// Puts a Task that waits for the user's checkout, or for a blocker that it no longer has, back in its merge
// line.
void rejoin_line(Site& site, const TaskLock& lock, const TaskId& id);

}  // namespace drudge
