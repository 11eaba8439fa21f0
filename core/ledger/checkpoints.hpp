// Outside workers' checkpoints.
#pragma once

#include "ledger/ledger.hpp"
#include "model/progress.hpp"

namespace drudge {

// Gives the checkpoint its id. Says whether its Session has given evidence of the same substance before.
bool add_checkpoint(Transaction& transaction, Checkpoint& checkpoint);
// Oldest first.
std::vector<Checkpoint> checkpoints_of(const Ledger& ledger, const SessionId& session, std::int64_t after = 0,
                                       int limit = -1);
// Of any of the Task's Sessions.
std::optional<Checkpoint> last_checkpoint(const Ledger& ledger, const TaskId& task);

}  // namespace drudge
