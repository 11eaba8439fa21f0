#include "ledger/handoffs.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

void record_handoff(Transaction& transaction, const HandoffRecord& handoff) {
  rows::insert(transaction, "handoffs", handoff);
  log_event(transaction, "handoff.recorded", handoff.task_id,
            {{"id", handoff.id}, {"session_id", json::from(handoff.session_id)}});
}

std::vector<HandoffRecord> handoffs_of(const Ledger& ledger, const TaskId& task,
                                       const std::optional<std::string>& after, int limit) {
  const std::int64_t last =
      rows::number(ledger, "SELECT serial FROM handoffs WHERE task_id = ? AND id = ?", task, after);
  if (after && last == 0) throw NotFound{fmt::format("--after {} is not in this list", clip(*after, 80))};
  return rows::select<HandoffRecord>(
      ledger, "handoffs WHERE task_id = ? AND serial > ? ORDER BY serial LIMIT ?", task, last, limit);
}

}  // namespace drudge
