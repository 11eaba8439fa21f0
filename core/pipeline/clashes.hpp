// Finds the open branches with which a Task's work will conflict.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

// It is only a warning, so a failure of git's leaves it out.
void note_clashes(Ledger& ledger, const Task& task);

}  // namespace drudge
