// Close-out's part for a read-only Session.
#pragma once

#include "ledger/ledger.hpp"
#include "model/session.hpp"

namespace drudge {

// For a Session that has been concluded: records its pass, and does what the answer was asked for, which is
// to add a split's parts or to send an audit's serious findings back. The caller saves the Task.
void record_outcome(Transaction& transaction, const Session& session, Task& task, const Changes& changes);

}  // namespace drudge
