// Passes in the ledger.
#pragma once

#include "ledger/ledger.hpp"
#include "model/pass.hpp"

namespace drudge {

Passes passes_of(const Ledger& ledger, const TaskId& task);
// Throws NotFound.
Pass pass_of(const Ledger& ledger, const SessionId& session);
bool is_triaging(const Ledger& ledger, ProjectId project);

void save_pass(Transaction& transaction, const Pass& pass);
// For one that had no Session: saves it, and logs that it has ended.
void record_pass(Transaction& transaction, const Pass& pass);
// What was said of the work stays true when only its base is merged in.
void carry_passes(Transaction& transaction, const TaskId& task, const Commits& from, const Commits& to);

}  // namespace drudge
