#include "ledger/events.hpp"

#include "ledger/rows.hpp"

namespace drudge {

void log_event(Transaction& transaction, std::string_view type, const std::optional<TaskId>& task,
               const json::Object& data) {
  rows::execute(transaction, "INSERT INTO events (type, task_id, created, data) VALUES (?, ?, ?, ?)", type,
                task, transaction.time(), json::write(data));
}

std::vector<Event> events_after(const Ledger& ledger, std::int64_t seq, int limit,
                                const std::optional<TaskId>& task) {
  if (!task) return rows::select<Event>(ledger, "events WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit);
  return rows::select<Event>(ledger, "events WHERE task_id = ? AND seq > ? ORDER BY seq LIMIT ?", *task, seq,
                             limit);
}

std::int64_t last_event_of(const Ledger& ledger, const TaskId& task) {
  return rows::number(ledger, "SELECT max(seq) FROM events WHERE task_id = ?", task);
}

std::int64_t next_number(Transaction& transaction, std::string_view counter) {
  return rows::number(
      transaction.ledger(),
      "INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value",
      counter);
}

bool is_paused(const Ledger& ledger) {
  return rows::number(ledger, "SELECT value FROM counters WHERE name = 'paused'") != 0;
}

void set_paused(Transaction& transaction, bool paused, std::string_view actor) {
  if (is_paused(transaction.ledger()) == paused) return;
  rows::execute(transaction, "REPLACE INTO counters VALUES ('paused', ?)", paused);
  log_event(transaction, paused ? "automation.paused" : "automation.unpaused", {}, {{"actor", actor}});
}

}  // namespace drudge
