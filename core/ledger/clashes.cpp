#include "ledger/clashes.hpp"

#include "ledger/rows.hpp"

namespace drudge {

Changes rivals_of(const Ledger& ledger, ProjectId project, const Change& change, int limit) {
  return rows::select<Change>(
      ledger,
      "changes WHERE task_id IN (SELECT id FROM tasks WHERE project_id = ? AND candidate_of IS NULL AND "
      "status IN "
      "('READY', 'IN_PROGRESS', 'REVIEW', 'ACCEPTED', 'BLOCKED')) AND task_id != ? AND repository = ? "
      "AND base_branch = ? AND head != base AND merged = '' ORDER BY rowid DESC LIMIT ?",
      project, change.task_id, change.repository, change.base_branch, limit);
}

void record_clash(Transaction& transaction, const Clash& clash) {
  rows::execute(transaction, "DELETE FROM clashes WHERE task_id = ? AND other_id = ? AND repository = ?",
                clash.other_id, clash.task_id, clash.repository);
  if (rows::number(transaction.ledger(),
                   "SELECT 1 FROM tasks WHERE id = ? AND status NOT IN ('DONE', 'CANCELLED')",
                   clash.other_id) != 0)
    rows::insert(transaction, "clashes", clash);
}

std::vector<Clash> list_clashes(const Ledger& ledger, const std::optional<TaskId>& task) {
  return rows::select<Clash>(
      ledger,
      "clashes AS clash WHERE (?1 IS NULL OR ?1 IN (task_id, other_id)) AND 2 = (SELECT count(*) FROM "
      "changes "
      "WHERE task_id IN (clash.task_id, clash.other_id) AND repository = clash.repository "
      "AND head IN (clash.head, clash.other_head)) ORDER BY rowid",
      task);
}

void forget_clashes(Transaction& transaction, const TaskId& task) {
  rows::execute(transaction, "DELETE FROM clashes WHERE task_id = ?1 OR other_id = ?1", task);
}

}  // namespace drudge
