#include "pipeline/control.hpp"

#include <algorithm>
#include <ranges>

#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/parts.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/leases.hpp"
#include "pipeline/record.hpp"
#include "pipeline/review.hpp"
#include "session/draft.hpp"
#include "session/gates.hpp"
#include "session/liveness.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// The new state is recorded first. Settling then ends the Session, now or after a crash.
void interrupt(Site& site, const TaskLock& lock, const TaskId& id,
               const std::function<void(Transaction&, Task&)>& move) {
  settle(site, lock, id);
  Transaction transaction{site.ledger};
  Task task = get_task(site.ledger, id);
  move(transaction, task);
  revoke_lease(transaction, task);
  transaction.commit();
  settle(site, lock, id);
}

void block_dependants(Transaction& transaction, const Task& cancelled, std::string_view fate) {
  for (const TaskId& id : dependants_of(transaction.ledger(), cancelled.id)) {
    Task dependant = get_task(transaction.ledger(), id);
    const bool rests_on_it =
        (dependant.status == Status::review || dependant.phase == Phase::waiting_blocker) &&
        std::ranges::any_of(changes_of(transaction.ledger(), id), &Change::is_stacked);
    // Nothing starts a Task in INBOX, so losing its dependency sets nothing loose.
    const bool waits_for_it =
        dependant.status == Status::ready || (dependant.status == Status::inbox && !cancelled.is_open());
    if (!waits_for_it && !rests_on_it) continue;
    dependant.move_to(Phase::dependency, fmt::format("it depends on {}, which was {}", cancelled.id, fate));
    save_task(transaction, dependant, "task.blocked");
  }
}

void mark_stopped(Transaction& transaction, Task& task, const std::string& actor) {
  stop(task, actor);
  save_task(transaction, task, "task.stopped", {{"actor", actor}});
}

// Ends a pass that runs while its Task rests, and leaves the Task as it is. False when there is none.
bool stop_pass(Site& site, const TaskLock& lock, const TaskId& id) {
  if (!find_task(site.ledger, id) || settle(site, lock, id).is_under_way()) return false;
  const auto drudger = drudger_occupied_by(site.ledger, id);
  if (!drudger) return false;
  stop_and_wait(site.ledger, *drudger->session_id);
  settle(site, lock, id);
  return true;
}

Git git_of(const Site& site, const Task& task, const Change& change) {
  return Git{below(get_project(site.ledger, *task.project_id).root, change.repository)};
}

}  // namespace

void stop_task(Site& site, const TaskId& id, const std::string& actor) {
  if (const TaskLock lock{site.ledger, id}; !stop_pass(site, lock, id))
    interrupt(site, lock, id,
              [&](Transaction& transaction, Task& task) { mark_stopped(transaction, task, actor); });
  advance_all(site, Busy::wait);
}

std::vector<TaskId> stop_all(Site& site, const std::string& actor) {
  {
    Transaction transaction{site.ledger};
    set_hold(transaction, Hold::pause, actor);
    transaction.commit();
  }
  // All are told before any is waited for.
  // A Task stops its candidates, and comes first, so that none is chosen for being the last one left.
  std::vector<TaskId> all = tasks_in_phase(site.ledger, Phase::comparing);
  std::erase_if(all, [&](const TaskId& id) {
    return find_task(site.ledger, id).value_or(Task{}).candidate_of.has_value();
  });
  std::ranges::copy(tasks_in_pipeline(site.ledger), std::back_inserter(all));
  std::vector<TaskId> stopped;
  for (const TaskId& id : all) {
    const TaskLock lock{site.ledger, id};
    Transaction transaction{site.ledger};
    auto task = find_task(site.ledger, id);
    if (!task || (!task->is_under_way() && !task->candidate_of)) continue;
    if (task->is_under_way()) mark_stopped(transaction, *task, actor);
    transaction.commit();
    stopped.push_back(id);
    if (const auto drudger = drudger_occupied_by(site.ledger, id))
      ask_to_stop(site.ledger, *drudger->session_id);
  }
  for (const TaskId& id : tasks_in_pipeline(site.ledger)) {
    if (stop_pass(site, TaskLock{site.ledger, id}, id)) stopped.push_back(id);
  }
  advance_all(site, Busy::wait);
  return stopped;
}

void cancel_task(Site& site, const TaskId& id, const std::string& actor, const std::string& reason) {
  interrupt(site, TaskLock{site.ledger, id}, id, [&](Transaction& transaction, Task& task) {
    cancel(task, reason.empty() ? "cancelled by " + actor : reason);
    record_decision(transaction, task, changes_of(site.ledger, id),
                    {.decision = Verdict::cancel, .actor = actor, .reason = reason});
    block_dependants(transaction, task, "cancelled");
  });
  // The last go first, so that none is blocked by the end of another.
  const std::vector<Task> parts = parts_of(site.ledger, id);
  for (const Task& part : std::views::reverse(parts)) {
    if (get_task(site.ledger, part.id).is_open())
      cancel_task(site, part.id, actor, fmt::format("{} was cancelled", id));
  }
  advance_all(site, Busy::wait);
}

void take_task(Site& site, const TaskId& id, const std::string& actor) {
  {
    const TaskLock lock{site.ledger, id};
    const Task before = settle(site, lock, id);
    const bool needs_branch = before.project_id && before.is_open() && changes_of(site.ledger, id).empty();
    const Changes fresh = needs_branch ? new_changes(site, project_of(site, before), before) : Changes{};
    interrupt(site, lock, id, [&](Transaction& transaction, Task& task) {
      take(task, actor);
      check_scope(site.ledger, task);
      if (needs_branch) save_changes(transaction, id, fresh);
      save_task(transaction, task, "task.taken", {{"actor", actor}});
    });
    for (const Change& change : changes_of(site.ledger, id)) {
      const Git git = git_of(site, before, change);
      if (git.tip(change.branch).empty())
        git.run({"update-ref", "refs/heads/" + change.branch, change.head.text, ""});
    }
  }
  advance_all(site, Busy::wait);
}

void hand_task_back(Site& site, const TaskId& id, const std::string& actor) {
  const TaskLock lock{site.ledger, id};
  Task task = settle(site, lock, id);
  Changes changes = changes_of(site.ledger, id);
  for (Change& change : changes) refresh(git_of(site, task, change), change);
  hand_back(task, changes);
  // The person's commits are the work now; what the agent left stays parked.
  for (Change& change : changes) {
    if (task.phase == Phase::verifying) change.parked = {};
  }
  record(site.ledger, task, changes, "task.handed_back", {{"actor", actor}});
  advance(site, lock, id);
}

void delete_task(Site& site, const TaskId& id) {
  const TaskLock lock{site.ledger, id};
  stop_pass(site, lock, id);
  const Task task = settle(site, lock, id);
  if (task.is_under_way()) {
    throw Conflict{fmt::format("cannot remove {}: it is {}", id, task.state()),
                   Hint{fmt::format("run: drudge task abort {}", id)}};
  }
  const Changes changes = changes_of(site.ledger, id);
  Transaction transaction{site.ledger};
  if (task.status != Status::done) block_dependants(transaction, task, "removed");
  remove_task(transaction, task);
  transaction.commit();
  if (!task.project_id) return;
  fs::remove_all(ProjectPaths{get_project(site.ledger, *task.project_id).root}.runs(task.id));
  for (const Change& change : changes) {
    const Git git = git_of(site, task, change);
    if (!change.has_work() && fs::exists(git.directory() / ".git"))
      delete_branch(git, change.branch, change.head);
  }
}

}  // namespace drudge
