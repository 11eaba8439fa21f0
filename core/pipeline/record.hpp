// Stores what a step made of a Task.
#pragma once

#include "ledger/tasks.hpp"
#include "model/change.hpp"

namespace drudge {

// The Task, its Changes and the event, as one transaction.
void record(Ledger& ledger, Task& task, const Changes& changes, std::string_view event,
            json::Object details = {});

}  // namespace drudge
