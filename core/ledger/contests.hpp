// A Task's candidates, and the budget that it shares with them.
#pragma once

#include "ledger/ledger.hpp"
#include "model/pass.hpp"
#include "model/session.hpp"

namespace drudge {

// What follows FROM in a query of the Tasks whose candidates have all come to rest.
constexpr std::string_view ripe_contests_sql =
    "tasks AS contest INDEXED BY tasks_comparing WHERE phase = 'comparing' AND candidate_of IS NULL AND NOT "
    "EXISTS ("
    "SELECT 1 FROM tasks WHERE candidate_of = contest.id AND +status IN ('READY', 'IN_PROGRESS') AND phase "
    "!= 'comparing')";

// Oldest first.
std::vector<Task> candidates_of(const Ledger& ledger, const TaskId& task);
std::vector<Task> open_candidates_of(const Ledger& ledger, const TaskId& task);
// Its own, and those of its candidates.
Sessions sessions_for(const Ledger& ledger, const TaskId& task);

// Whether the scheduler began its present round of work. A candidate that has yet to start is like the
// others.
bool was_dispatched(const Ledger& ledger, const Task& task);

// Gives the other Task a copy of the pass, which its own Sessions did not make.
void hand_pass_to(Transaction& transaction, Pass pass, const TaskId& other);

// What counts against the Task's budgets. Open candidates have equal shares of what is left, so each is
// charged as if all of them spent as it does, and may use one share of the remainder.
struct Charge : Spend {
  std::int64_t shares = 1;
};
Charge charge_of(const Ledger& ledger, const Task& task);

}  // namespace drudge
