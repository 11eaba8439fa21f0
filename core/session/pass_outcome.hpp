// Close-out's part for a read-only Session.
#pragma once

#include "ledger/ledger.hpp"
#include "model/pass.hpp"
#include "model/session.hpp"

namespace drudge {

// Orders a fix of the audit's serious findings. With no attempt left, they go to a person with the work.
void send_findings_back(const Pass& pass, Task& task, int attempt_limit);

// For a Session that has been concluded: records its pass, and does what the answer was asked for, which is
// to add a split's parts or to send an audit's serious findings back. The caller saves the Task.
void record_outcome(Transaction& transaction, const Session& session, Task& task, const Changes& changes);

}  // namespace drudge
