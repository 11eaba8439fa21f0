#include "ledger/changes.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

Changes changes_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Change>(ledger, "changes WHERE task_id = ? ORDER BY rowid", task);
}

void save_changes(Transaction& transaction, const TaskId& task, const Changes& changes) {
  const json::Value work = json::from(changes);
  if (work == json::from(changes_of(transaction.ledger(), task))) return;
  log_event(transaction, "work.updated", task, {{"work", work}});
  rows::execute(transaction, "DELETE FROM changes WHERE task_id = ?", task);
  for (const Change& change : changes) rows::insert(transaction, "changes", change);
}

bool is_branch_claimed(const Ledger& ledger, ProjectId project, std::string_view branch) {
  return rows::number(ledger,
                      "SELECT 1 FROM changes CROSS JOIN tasks ON tasks.id = task_id WHERE branch = ? AND "
                      "project_id = ?",
                      branch, project) != 0;
}

std::vector<Kept> kept_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Kept>(ledger, "kept WHERE task_id = ? ORDER BY rowid", task);
}

void record_kept(Transaction& transaction, const Kept& kept) {
  if (rows::number(transaction.ledger(), "SELECT 1 FROM tasks WHERE id = ?", kept.task_id) != 0) {
    rows::insert(transaction, "kept", kept);
  }
  log_event(transaction, "work.kept", kept.task_id, json::from(kept).get_object());
}

std::vector<Decision> decisions_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Decision>(ledger, "decisions WHERE task_id = ? ORDER BY rowid", task);
}

void add_decision(Transaction& transaction, const Decision& decision) {
  rows::insert(transaction, "decisions", decision);
}

}  // namespace drudge
