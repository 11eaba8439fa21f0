#include "ledger/contests.hpp"

#include <algorithm>

#include "ledger/forge_links.hpp"
#include "ledger/parts.hpp"
#include "ledger/passes.hpp"
#include "ledger/rows.hpp"
#include "ledger/sessions.hpp"
#include "util/crypto.hpp"

namespace drudge {

std::vector<Task> candidates_of(const Ledger& ledger, const TaskId& task) {
  return rows::select<Task>(ledger, "tasks WHERE candidate_of = ? ORDER BY serial", task);
}

std::vector<Task> open_candidates_of(const Ledger& ledger, const TaskId& task) {
  std::vector<Task> candidates = candidates_of(ledger, task);
  std::erase_if(candidates, [](const Task& candidate) { return !candidate.is_open(); });
  return candidates;
}

Sessions sessions_for(const Ledger& ledger, const TaskId& task) {
  return rows::select<Session>(ledger,
                               "sessions WHERE task_id IN (SELECT id FROM tasks WHERE candidate_of = ?1 "
                               "UNION SELECT ?1) ORDER BY serial",
                               task);
}

bool was_dispatched(const Ledger& ledger, const Task& task) {
  // No person has started the agents of a pull request that is tracked.
  if (std::ranges::any_of(pulls_of(ledger, task.id), &PullLink::tracked)) return true;
  Sessions sessions = sessions_for(ledger, task.id);
  if (sessions.empty() && task.candidate_of) sessions = sessions_for(ledger, *task.candidate_of);
  return !sessions.empty() && sessions.back().dispatched;
}

void hand_pass_to(Transaction& transaction, Pass pass, const TaskId& other) {
  pass.id = random_hex(16);
  pass.task_id = other;
  pass.session_id.reset();
  save_pass(transaction, pass);
}

Charge charge_of(const Ledger& ledger, const Task& task) {
  Charge charge{total_spend(sessions_for(ledger, task.candidate_of.value_or(task.id)))};
  charge.cost_usd = charge.cost_usd + cost_of_other_parts(ledger, task);
  if (!task.candidate_of || !task.is_open()) return charge;
  const Spend own = total_spend(sessions_of(ledger, task.id));
  const std::vector<Task> sharers = open_candidates_of(ledger, *task.candidate_of);
  for (const Task& sharer : sharers) {
    const Spend theirs = total_spend(sessions_of(ledger, sharer.id));
    charge.tokens += own.tokens - theirs.tokens;
    charge.cost_usd = charge.cost_usd + own.cost_usd - theirs.cost_usd;
  }
  charge.shares = std::max<std::int64_t>(std::ssize(sharers), 1);
  return charge;
}

}  // namespace drudge
