// Sessions in the ledger, and what they have spent.
#pragma once

#include "ledger/ledger.hpp"
#include "model/session.hpp"
#include "util/json.hpp"

namespace drudge {

// Oldest first.
Sessions sessions_of(const Ledger& ledger, const TaskId& task);
// Throws NotFound.
Session get_session(const Ledger& ledger, const SessionId& id);

// Newest first.
Sessions newest_sessions(const Ledger& ledger, std::optional<ProjectId> project, int limit);
// Outside workers' Sessions whose leases have run out.
Sessions overdue_sessions(const Ledger& ledger, Instant time);

std::optional<Instant> next_lease_end(const Ledger& ledger);

// What an event about the Session holds of it, under `session`, for replay to check.
json::Object logged_fields(const Session& session);

// Throws Conflict when that would give a Task two working Sessions.
void save_session(Transaction& transaction, const Session& session);
// Brings the Session up to `digest`, the sum of its events up to `offset`, and books what it has spent since
// the last time. It renews the allowance too. An older digest changes nothing, so no usage is counted twice.
void meter_session(Transaction& transaction, Session& session, const Digest& digest, std::int64_t offset);

// Saves an outside worker's Session with the running total that it declares.
void declare_tokens(Transaction& transaction, Session& session, std::int64_t tokens);

// Since the ledger began, removed Tasks included.
struct Totals {
  std::int64_t metered_tokens = 0;
  std::int64_t declared_tokens = 0;
  Money cost_usd;
};
BOOST_DESCRIBE_STRUCT(Totals, (), (metered_tokens, declared_tokens, cost_usd))

Totals usage_totals(const Ledger& ledger, std::optional<ProjectId> project);

}  // namespace drudge
