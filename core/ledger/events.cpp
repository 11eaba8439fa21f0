#include "ledger/events.hpp"

#include "ledger/notifications.hpp"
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

std::int64_t last_event(const Ledger& ledger) { return rows::number(ledger, "SELECT max(seq) FROM events"); }

Hold current_hold(const Ledger& ledger) {
  return static_cast<Hold>(rows::number(ledger, "SELECT value FROM counters WHERE name = 'paused'"));
}

void set_hold(Transaction& transaction, Hold hold, std::string_view actor) {
  const Hold before = current_hold(transaction.ledger());
  if (before == hold) return;
  rows::execute(transaction, "REPLACE INTO counters VALUES ('paused', ?)", static_cast<int>(hold));
  log_event(transaction, hold == Hold::none ? "automation.unpaused" : "automation.paused", {},
            {{"actor", actor}, {"draining", hold == Hold::drain}});
  if (before != Hold::none) return;
  raise(transaction,
        {Occasion::automation_paused, fmt::format("automation_paused:{}", last_event(transaction.ledger())),
         fmt::format("{} paused drudge. Queued tasks wait until: drudge unpause", actor)});
}

}  // namespace drudge
