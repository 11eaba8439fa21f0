#include "ledger/contexts.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

void attach_context(Transaction& transaction, const TaskId& task, const ContextEntry& entry,
                    std::string_view body) {
  rows::execute(transaction, "INSERT OR IGNORE INTO contexts VALUES (?, ?, ?)", entry.hash, entry.bytes,
                body);
  rows::execute(transaction,
                "INSERT INTO task_context VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                "SET source = excluded.source, priority = excluded.priority, expires = excluded.expires",
                task, entry.hash, entry.source, entry.priority, entry.expires);
  log_event(transaction, "context.attached", task, json::from(entry).get_object());
}

std::vector<ContextEntry> context_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<ContextEntry>(
      ledger, "task_context JOIN contexts USING (hash) WHERE task_id = ? ORDER BY priority DESC, hash", task);
}

std::string context_body(const Ledger& ledger, const std::string& hash) {
  auto bodies = rows::column<std::string>(ledger, "SELECT body FROM contexts WHERE hash = ?", hash);
  if (bodies.empty()) throw NotFound{fmt::format("there is no context {}", hash)};
  return std::move(bodies.front());
}

}  // namespace drudge
