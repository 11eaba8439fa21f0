#include "ledger/passes.hpp"

#include "ledger/events.hpp"
#include "ledger/rows.hpp"

namespace drudge {

Passes passes_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Pass>(ledger, "passes WHERE task_id = ? ORDER BY serial", task);
}

Pass pass_of(const Ledger& ledger, const SessionId& session) {
  if (auto pass = rows::select_one<Pass>(ledger, "passes WHERE session_id = ?", session))
    return std::move(*pass);
  throw NotFound{fmt::format("the session {} is no pass", session)};
}

bool is_triaging(const Ledger& ledger, ProjectId project) {
  return rows::number(ledger,
                      "SELECT 1 FROM drudgers CROSS JOIN passes USING (session_id) "
                      "WHERE project_id = ? AND kind = 'triage'",
                      project) != 0;
}

void save_pass(Transaction& transaction, const Pass& pass) { rows::save(transaction, "passes", "id", pass); }

void record_pass(Transaction& transaction, const Pass& pass) {
  save_pass(transaction, pass);
  log_event(transaction, "pass.finished", pass.task_id,
            {{"kind", name_of(pass.kind)}, {"state", name_of(pass.state)}, {"error", pass.error}});
}

void carry_passes(Transaction& transaction, const TaskId& task, const Commits& from, const Commits& to) {
  rows::execute(transaction, "UPDATE passes SET heads = ? WHERE task_id = ? AND heads = ?", to, task, from);
}

}  // namespace drudge
