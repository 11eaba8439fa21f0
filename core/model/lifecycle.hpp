// What a person may do to a Task, and what that makes of it. Each throws Conflict, with the next step, when
// the Task's state does not allow it.
#pragma once

#include "model/session.hpp"

namespace drudge {

// The command that moves a Task on from where it rests; empty when there is none.
std::string next_command(const Task& task);
[[noreturn]] void refuse_in_state(std::string_view action, const Task& task);

void queue(Task& task);
void check_can_run(const Task& task);
// Attempts start again, and the message waits for the agent. The status is the caller's to change.
void prepare_resume(Task& task, std::string_view message);
// Forgets the conversation and what was owed to it.
void prepare_rerun(Task& task, const Sessions& sessions);
void stop(Task& task, std::string_view actor);
void cancel(Task& task, std::string_view why);
void take(Task& task, std::string_view actor);
void hand_back(Task& task, const Changes& changes);

// Whether its working Session is to go on. A pass may run while the Task rests, until a person steps in.
bool wants(const Task& task, const Session& session);

// Gives the Task back to its agent, or blocks it in `blocked` when no attempt is left. A limit of 0 is none.
void send_back(Task& task, Order order, Phase blocked, int attempt_limit);
bool has_attempts_left(const Task& task, int attempt_limit);

}  // namespace drudge
