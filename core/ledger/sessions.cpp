#include "ledger/sessions.hpp"

#include "ledger/latches.hpp"
#include "ledger/rows.hpp"
#include "ledger/spending.hpp"

namespace drudge {
namespace {

void add_to_totals(Transaction& transaction, const TaskId& task, const Totals& more) {
  rows::execute(transaction,
                "INSERT INTO usage_totals SELECT ifnull(project_id, 0), ?1, ?2, ?3 FROM tasks WHERE id = ?4 "
                "ON CONFLICT DO UPDATE SET "
                "metered_tokens = metered_tokens + ?1, declared_tokens = declared_tokens + ?2, cost_usd = "
                "cost_usd + ?3",
                more.metered_tokens, more.declared_tokens, more.cost_usd, task);
}

void book(Transaction& transaction, const Session& session, const std::string& model, const Spend& more) {
  if (more.tokens == 0 && more.cost_usd == Money{} && more.unpriced_tokens == 0) return;
  rows::execute(transaction,
                "INSERT INTO usage SELECT ?1, ?2, ?3, project_id, id, ?4, ?5, ?6, ?7 FROM tasks WHERE id = "
                "?8 ON CONFLICT DO UPDATE SET "
                "tokens = tokens + ?5, cost_usd = cost_usd + ?6, unpriced_tokens = unpriced_tokens + ?7",
                transaction.time() - transaction.time().time_since_epoch() % 15min, session.id, model,
                session.harness, more.tokens, more.cost_usd, more.unpriced_tokens, session.task_id);
  add_to_totals(transaction, session.task_id, {.metered_tokens = more.tokens, .cost_usd = more.cost_usd});
}

}  // namespace

Sessions sessions_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Session>(ledger, "sessions WHERE task_id = ? ORDER BY number", task);
}

Session get_session(const Ledger& ledger, const SessionId& id) {
  if (auto session = rows::select_one<Session>(ledger, "sessions WHERE id = ?", id))
    return std::move(*session);
  throw NotFound{fmt::format("there is no session {}", clip(id.text, 80)),
                 Hint{"a task's sessions are listed by: drudge task show ID"}};
}

Sessions newest_sessions(const Ledger& ledger, std::optional<ProjectId> project, int limit) {
  return rows::select<Session>(ledger,
                               "sessions WHERE ?1 IS NULL OR ?1 = (SELECT project_id FROM tasks WHERE id = "
                               "task_id) ORDER BY serial DESC LIMIT ?2",
                               project, limit);
}

Sessions overdue_sessions(const Ledger& ledger, Instant time) {
  return rows::select<Session>(
      ledger, "sessions WHERE outcome = 'working' AND lease_until <= ? ORDER BY lease_until", time);
}

json::Object logged_fields(const Session& session) {
  json::Object fields{{"id", session.id.text},
                      {"kind", name_of(session.kind)},
                      {"outcome", name_of(session.outcome)},
                      {"owner", session.owner},
                      {"lease_until", json::from(session.lease_until)}};
  // A supervisor meters without logging, so its figures are on the log only at the end.
  if (session.kind == SessionKind::outside || session.outcome != Outcome::working) {
    fields["tokens"] = session.tokens;
    fields["cost_usd"] = json::from(session.cost_usd);
  }
  return fields;
}

void save_session(Transaction& transaction, const Session& session) {
  rows::save(transaction, "sessions", "id", session);
}

void meter_session(Transaction& transaction, Session& session, const Digest& digest, std::int64_t offset) {
  if (offset <= session.metered_to) return;
  for (const auto& [model, spend] : digest.by_model)
    book(transaction, session, model.empty() ? session.model : model, spend - session.by_model[model]);
  for (const auto& entry : digest.gauges)
    record_gauge(transaction, {entry.second, session.harness, transaction.time()});
  session.by_model = digest.by_model;
  static_cast<Spend&>(session) = digest.spend;
  session.metered_to = offset;
  session.agent_session_id = digest.conversation;
  session.last_message = digest.last_message;
  if (digest.result) session.turns = digest.result->turns;
  if (!session.ceilings.empty()) {
    renew_allowance(
        transaction, session,
        rows::number(transaction.ledger(), "SELECT project_id FROM tasks WHERE id = ?", session.task_id));
  }
  save_session(transaction, session);
}

void declare_tokens(Transaction& transaction, Session& session, std::int64_t tokens) {
  add_to_totals(transaction, session.task_id, {.declared_tokens = tokens - session.tokens});
  session.tokens = tokens;
  save_session(transaction, session);
}

Totals usage_totals(const Ledger& ledger, std::optional<ProjectId> project) {
  return rows::read_rows<Totals>(
             rows::prepare(ledger,
                           "SELECT sum(metered_tokens), sum(declared_tokens), sum(cost_usd) FROM "
                           "usage_totals WHERE ifnull(?, project_id) = project_id",
                           project))
      .at(0);
}

std::optional<Instant> next_lease_end(const Ledger& ledger) {
  return rows::column<std::optional<Instant>>(
             ledger, "SELECT min(lease_until) FROM sessions WHERE outcome = 'working'")
      .at(0);
}

}  // namespace drudge
