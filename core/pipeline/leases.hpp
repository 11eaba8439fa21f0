// Sessions of outside workers: a person, a script or another agent holds a lease, and reports for itself.
// They pass the same gates as an agent that drudge launches, and end in the same statuses.
#pragma once

#include "model/progress.hpp"
#include "model/session.hpp"
#include "session/site.hpp"

namespace drudge {

// Blocks the Tasks whose leases have run out, and returns them. Each function below does this first, in a
// transaction of its own, so that an expiry stands even when the call is then refused.
std::vector<TaskId> expire_leases(Ledger& ledger);

Session start_lease(Site& site, const TaskId& id, const std::string& owner, Duration lease);
// Renews the lease; or ends the Session and blocks the Task, when its budget is spent or it makes no
// progress.
Session report_progress(Ledger& ledger, Checkpoint& checkpoint, Duration lease);
Session report_failure(Ledger& ledger, const SessionId& id, Phase category, const std::string& summary);
// Asks for review. It needs a checkpoint.
Session report_finished(Ledger& ledger, const SessionId& id, const std::string& evidence);

// Ends the lease on a Task that a person has moved, if there is one.
void revoke_lease(Transaction& transaction, const Task& task);

}  // namespace drudge
