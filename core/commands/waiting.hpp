// Why a READY Task is not running.
#pragma once

#include "commands/context.hpp"
#include "session/gates.hpp"

namespace drudge {

// A Task can be shown while its project's settings are broken or gone: then no limit is on.
Settings settings_of(Context& context, const Task& task);

// There is always a reason, if only that no scheduler runs.
Obstacle why_waiting(const Ledger& ledger, const Task& task, const Settings& settings);

// Those of the queued Tasks that cannot start until a person has accepted another.
std::vector<TaskId> waiting_for_decisions(Context& context, const std::vector<TaskId>& queued);
// That, and what will start them.
void render_outlook(Page& page, const std::vector<TaskId>& waiting, bool is_scheduled);

}  // namespace drudge
