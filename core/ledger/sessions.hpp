// Sessions in the ledger, and what they have spent.
#pragma once

#include "ledger/ledger.hpp"
#include "model/session.hpp"

namespace drudge {

// Oldest first.
Sessions sessions_of(const Ledger& ledger, const TaskId& task);
// Throws NotFound.
Session get_session(const Ledger& ledger, const SessionId& id);

// Throws Conflict when that would give a Task two working Sessions.
void save_session(Transaction& transaction, const Session& session);
// Brings the Session up to `digest`, the sum of its events up to `offset`, and books what it has spent since
// the last time. An older digest changes nothing, so no usage is counted twice.
void meter_session(Transaction& transaction, Session& session, const Digest& digest, std::int64_t offset);

}  // namespace drudge
