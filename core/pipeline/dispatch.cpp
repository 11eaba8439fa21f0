#include "pipeline/dispatch.hpp"

#include "forge/remote.hpp"
#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/contest.hpp"
#include "pipeline/merge.hpp"
#include "pipeline/passes.hpp"
#include "session/launch.hpp"

namespace drudge {
namespace {

// It was at the front of its line, being brought up to date, when it was interrupted or refused.
bool left_the_line(const Ledger& ledger, const Task& task) {
  const std::vector<Decision> decisions = decisions_of(ledger, task.id);
  return task.order && task.order->merge_base && !decisions.empty() &&
         decisions.back().decision == Verdict::accept;
}

// Only the front resolves conflicts, so its agent waits for its turn again.
void return_to_line(Site& site, const Project& project, Task task) {
  Transaction transaction{site.ledger};
  check_gates(site.ledger, task, project.settings, Starter::scheduler);
  task.move_to(Phase::retrying, task.order->problem);
  task.line_place = next_number(transaction, "line");
  save_task(transaction, task, "merge.rejoined");
  transaction.commit();
}

}  // namespace

void dispatch(Site& site, const TaskId& id) {
  const TaskLock lock{site.ledger, id};
  if (!find_task(site.ledger, id)) return;
  const Task task = settle(site, lock, id);
  if (task.status != Status::ready || !task.owner.empty() || drudger_occupied_by(site.ledger, id)) return;
  try {
    const Project project = project_of(site, task);
    fetch_bases(site, project, task);
    if (!open_candidates_of(site.ledger, id).empty()) {
      resume_contest(site, lock, project, task, Starter::scheduler);
    } else if (left_the_line(site.ledger, task)) {
      return_to_line(site, project, task);
      advance(site, lock, id);
    } else {
      try_launch(site, project,
                 draft_start(site, project, task, changes_of(site.ledger, id), Starter::scheduler));
    }
  } catch (const HeldBack&) {
    return;
  } catch (const std::exception& failure) {
    set_aside(site, lock, id, failure);
  }
}

void retry_merge(Site& site, const TaskId& id) {
  {
    const TaskLock lock{site.ledger, id};
    const Task task = settle(site, lock, id);
    if (task.phase == Phase::waiting_checkout && is_checkout_in_the_way(site, task)) return;
    rejoin_line(site, lock, id);
  }
  advance_all(site, Busy::wait);
}

}  // namespace drudge
