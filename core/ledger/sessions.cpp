#include "ledger/sessions.hpp"

#include "ledger/rows.hpp"

namespace drudge {

Sessions sessions_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Session>(ledger, "sessions WHERE task_id = ? ORDER BY number", task);
}

Session get_session(const Ledger& ledger, const SessionId& id) {
  if (auto session = rows::select_one<Session>(ledger, "sessions WHERE id = ?", id))
    return std::move(*session);
  throw NotFound{fmt::format("there is no session {}", clip(id.text, 80)),
                 Hint{"a task's sessions are listed by: drudge task show ID"}};
}

void save_session(Transaction& transaction, const Session& session) {
  rows::save(transaction, "sessions", "id", session);
}

void meter_session(Transaction& transaction, Session& session, const Digest& digest, std::int64_t offset) {
  if (offset <= session.metered_to) return;
  const std::int64_t tokens = digest.spend.tokens - session.tokens;
  const Money cost = digest.spend.cost_usd - session.cost_usd;
  if (tokens != 0 || cost != Money{}) {
    rows::execute(transaction,
                  "INSERT INTO usage SELECT ?, project_id, id, ?, ?, ?, ? FROM tasks WHERE id = ?",
                  transaction.time(), session.id, session.harness, tokens, cost, session.task_id);
  }
  static_cast<Spend&>(session) = digest.spend;
  session.metered_to = offset;
  session.agent_session_id = digest.conversation;
  session.last_message = digest.last_message;
  if (digest.result) session.turns = digest.result->turns;
  save_session(transaction, session);
}

}  // namespace drudge
