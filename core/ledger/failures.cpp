#include "ledger/failures.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

void record_failure(Transaction& transaction, Failure failure) {
  failure.fingerprint = fingerprint(failure.category, failure.summary);
  failure.created = transaction.time();
  rows::insert(transaction, "failures", failure);
  rows::insert(transaction, "failure_groups",
               FailureGroup{failure.fingerprint, failure.category, failure.summary, 1, failure.created},
               "ON CONFLICT DO UPDATE SET occurrences = occurrences + 1, last_seen = excluded.last_seen");
  log_event(transaction, "failure.recorded", failure.task_id,
            {{"category", name_of(failure.category)},
             {"summary", failure.summary},
             {"fingerprint", failure.fingerprint}});
}

std::vector<Failure> failures_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Failure>(ledger, "failures WHERE task_id = ? ORDER BY rowid", task);
}

std::vector<FailureGroup> failure_groups(const Ledger& ledger, const std::optional<std::string>& after,
                                         int limit) {
  rows::Where where;
  where.add_if(
      "(last_seen, fingerprint) < (SELECT last_seen, fingerprint FROM failure_groups WHERE fingerprint = ?)",
      after);
  return rows::read_rows<FailureGroup>(where.prepare(
      ledger, fmt::format("SELECT {} FROM failure_groups", rows::each_column<FailureGroup>("@")),
      fmt::format("ORDER BY last_seen DESC, fingerprint DESC LIMIT {}", limit)));
}

}  // namespace drudge
