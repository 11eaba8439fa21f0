// Which Tasks a split has made of which. A part is known by its seed key.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"
#include "model/usage.hpp"

namespace drudge {

// `mark` tells it from the other parts. What came from a forge stays untrusted in its parts.
std::string part_key(const Task& whole, std::string_view mark);

// Nothing for a Task that is no part.
std::optional<TaskId> whole_of(const Task& task);
std::vector<Task> parts_of(const Ledger& ledger, const TaskId& whole);

// What the other Tasks of its split have cost, the whole included.
Money cost_of_other_parts(const Ledger& ledger, const Task& task);

}  // namespace drudge
