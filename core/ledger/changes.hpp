// A Task's Changes, the work kept beside them, and the decisions about them.
#pragma once

#include "ledger/ledger.hpp"
#include "model/change.hpp"

namespace drudge {

Changes changes_of(const Ledger& ledger, const TaskId& task);
// Replaces all the Task's Changes, and logs them if they differ.
void save_changes(Transaction& transaction, const TaskId& task, const Changes& changes);
// Whether a Task of the project has this branch, which git may not know yet.
bool is_branch_claimed(const Ledger& ledger, ProjectId project, std::string_view branch);

std::vector<Kept> kept_of(const Ledger& ledger, const TaskId& task);
// Logs the work, and records it on its Task if that still exists.
void record_kept(Transaction& transaction, const Kept& kept);

std::vector<Decision> decisions_of(const Ledger& ledger, const TaskId& task);
void add_decision(Transaction& transaction, const Decision& decision);

}  // namespace drudge
