#include "pipeline/leases.hpp"

#include "ledger/checkpoints.hpp"
#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "session/gates.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

json::Object details_of(const Session& session) {
  return {{"session_id", session.id.text}, {"owner", session.owner}, {"session", logged_fields(session)}};
}

void close(Transaction& transaction, Session& session, Outcome outcome, const std::string& why) {
  session.outcome = outcome;
  session.error = why;
  session.ended_at = transaction.time();
  session.duration = transaction.time() - session.started_at;
  save_session(transaction, session);
}

// An empty `summary` stands for the category's standard one.
void fail(Transaction& transaction, Session& session, Phase category, const std::string& reason,
          const std::string& summary = {}) {
  close(transaction, session,
        category == Phase::lease_expired && summary.empty() ? Outcome::interrupted : Outcome::failed, reason);
  Task task = get_task(transaction.ledger(), session.task_id);
  task.move_to(category, reason);
  json::Object details = details_of(session);
  if (!summary.empty()) details["summary"] = summary;
  save_task(transaction, task, "session.failed", std::move(details));
}

Session live_session(const Ledger& ledger, const SessionId& id, ErrorKind if_ended) {
  Session session = get_session(ledger, id);
  if (session.kind != SessionKind::outside) {
    throw Conflict{
        fmt::format("the session {} is drudge's own, and reports through its supervisor", session.id)};
  }
  if (session.outcome == Outcome::working) return session;
  const std::string next = next_command(get_task(ledger, session.task_id));
  throw Error{if_ended,
              fmt::format("the session {} has ended{}{}", session.id, session.error.empty() ? "" : ": ",
                          session.error),
              Hint{next.empty() ? "stop working on it" : "stop working on it; next: " + next}};
}

}  // namespace

std::vector<TaskId> expire_leases(Ledger& ledger) {
  if (overdue_sessions(ledger, now()).empty()) return {};
  std::vector<TaskId> tasks;
  Transaction transaction{ledger};
  for (Session& session : overdue_sessions(ledger, transaction.time())) {
    fail(transaction, session, Phase::lease_expired,
         fmt::format("the lease of {} ran out at {}", session.owner, local_time(*session.lease_until)));
    tasks.push_back(session.task_id);
  }
  transaction.commit();
  return tasks;
}

Session start_lease(Site& site, const TaskId& id, const std::string& owner, Duration lease) {
  expire_leases(site.ledger);
  const TaskLock lock{site.ledger, id};
  const Task before = settle(site, lock, id);
  const Settings settings = before.project_id ? project_of(site, before).settings : Settings{};
  Transaction transaction{site.ledger};
  Task task = get_task(site.ledger, id);
  if (task.status != Status::inbox && task.status != Status::ready) refuse_in_state("start", task);
  check_no_session(site.ledger, id, "start");
  check_gates(site.ledger, task, settings, Starter::outside);
  Session session{.id = {random_hex(32)},
                  .task_id = task.id,
                  .number = static_cast<int>(sessions_of(site.ledger, id).size()) + 1,
                  .kind = SessionKind::outside,
                  .started_at = transaction.time()};
  session.owner = owner;
  session.lease_until = transaction.time() + lease;
  save_session(transaction, session);
  task.move_to(Phase::working, owner + " holds the lease");
  save_task(transaction, task, "session.started", details_of(session));
  transaction.commit();
  return session;
}

Session report_progress(Ledger& ledger, Checkpoint& checkpoint, Duration lease) {
  expire_leases(ledger);
  Transaction transaction{ledger};
  Session session = live_session(ledger, checkpoint.session_id, ErrorKind::lease_expired);
  if (checkpoint.tokens < session.tokens) {
    throw Conflict{fmt::format("the session has reported {} tokens already, so it cannot report {}",
                               session.tokens, checkpoint.tokens),
                   Hint{"give the session's running total"}};
  }
  checkpoint.session_id = session.id;
  checkpoint.task_id = session.task_id;
  session.progress = checkpoint.evidence_hash = sha256(checkpoint.evidence);
  session.stagnant = add_checkpoint(transaction, checkpoint) ? session.stagnant + 1 : 0;
  session.last_message = checkpoint.summary;
  session.lease_until = transaction.time() + lease;
  ++session.turns;
  declare_tokens(transaction, session, checkpoint.tokens);
  json::Object details = details_of(session);
  details["evidence_hash"] = checkpoint.evidence_hash;
  log_event(transaction, "session.checkpoint", session.task_id, details);

  const Task task = get_task(ledger, session.task_id);
  if (const std::int64_t used = total_spend(sessions_of(ledger, task.id)).tokens;
      task.token_budget && used >= *task.token_budget) {
    fail(transaction, session, Phase::budget,
         fmt::format("it has used {} tokens of its budget of {}", used, *task.token_budget));
  } else if (session.stagnant >= most_stagnant) {
    fail(transaction, session, Phase::no_progress, "its checkpoints keep giving the same evidence");
  }
  transaction.commit();
  return session;
}

Session report_failure(Ledger& ledger, const SessionId& id, Phase category, const std::string& summary) {
  expire_leases(ledger);
  Transaction transaction{ledger};
  Session session = live_session(ledger, id, ErrorKind::conflict);
  fail(transaction, session, category, summary, summary);
  transaction.commit();
  return session;
}

Session report_finished(Ledger& ledger, const SessionId& id, const std::string& evidence) {
  expire_leases(ledger);
  Transaction transaction{ledger};
  Session session = live_session(ledger, id, ErrorKind::lease_expired);
  if (session.progress.empty()) {
    throw Conflict{fmt::format("cannot finish the session {}: it has no checkpoint", session.id),
                   Hint{"run: drudge session checkpoint --help"}};
  }
  session.last_message = evidence;
  close(transaction, session, Outcome::finished, {});
  Task task = get_task(ledger, session.task_id);
  task.order.reset();
  task.move_to(Phase::awaiting_decision,
               fmt::format("{} says that it is finished: {}", session.owner, clip(evidence, 500)));
  save_task(transaction, task, "session.finished", details_of(session));
  raise(transaction, about_task(Occasion::review_ready, task, session.id.text));
  transaction.commit();
  return session;
}

void revoke_lease(Transaction& transaction, const Task& task) {
  for (Session& session : sessions_of(transaction.ledger(), task.id)) {
    if (session.kind != SessionKind::outside || session.outcome != Outcome::working) continue;
    close(transaction, session, Outcome::stopped, task.reason);
    log_event(transaction, "session.cancelled", task.id, details_of(session));
  }
}

}  // namespace drudge
