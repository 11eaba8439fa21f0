#include "pipeline/advance.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/shipping.hpp"
#include "model/contest.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/clashes.hpp"
#include "pipeline/merge.hpp"
#include "pipeline/passes.hpp"
#include "pipeline/polish.hpp"
#include "pipeline/ranking.hpp"
#include "pipeline/record.hpp"
#include "pipeline/review.hpp"
#include "pipeline/ship/release_run.hpp"
#include "session/close_out.hpp"
#include "session/launch.hpp"
#include "session/liveness.hpp"
#include "session/owed_pass.hpp"
#include "util/log.hpp"
#include "util/secrets.hpp"
#include "workspace/pool.hpp"

namespace drudge {
namespace {

// False when it has to wait.
bool take_step(Site& site, Task task) {
  const Project project = project_of(site, task);
  Facts facts = gather_facts(site.ledger, project.settings, std::move(task));
  // A stacked Task may have been at work when its blocker was cancelled.
  if (const auto cancelled =
          facts.blocker_is_unmerged ? cancelled_dependency(site.ledger, facts.task.id) : std::nullopt) {
    facts.task.move_to(Phase::dependency, fmt::format("it depends on {}, which was cancelled", *cancelled));
    record(site.ledger, facts.task, facts.changes, "task.blocked");
    return true;
  }
  const auto check = [&](Subject subject) {
    return try_launch(site, project, draft_check(site, project, facts.task, facts.changes, subject))
        .has_value();
  };
  switch (next_step(facts, project.settings)) {
    case Step::wait: return false;
    case Step::start_agent:
      return try_launch(site, project,
                        draft_agent_session(site, project, facts.task, facts.changes, Starter::pipeline))
          .has_value();
    case Step::check_head: return check(Subject::head);
    case Step::check_base: return check(Subject::base);
    case Step::check_candidates: return check(Subject::candidate);
    case Step::pass: return launch_pass(site, project, facts.task, facts.changes, *facts.owed_pass);
    case Step::polish: polish_changes(site, project, std::move(facts)); break;
    case Step::review: request_review(site, project, std::move(facts)); break;
    case Step::compare: await_comparison(site, project, std::move(facts)); break;
    case Step::choose: choose_candidate(site, project, std::move(facts.task)); break;
    case Step::step_aside: wait_for_blocker(site, std::move(facts.task)); break;
    case Step::make_candidates: make_candidates(site, project, std::move(facts)); break;
    case Step::release: publish_reported_release(site, project, std::move(facts)); break;
    case Step::land: land_candidates(site, project, std::move(facts)); break;
  }
  return true;
}

bool is_running(const Site& site, const TaskId& task) {
  const auto drudger = drudger_occupied_by(site.ledger, task);
  return drudger && is_alive(site.ledger, *drudger->session_id);
}

// One Task's trouble must not hold up the others.
bool try_to_advance(Site& site, const TaskId& id) try {
  const TaskLock lock{site.ledger, id};
  return find_task(site.ledger, id) && advance(site, lock, id);
} catch (const std::exception& error) {
  log(LogLevel::warn, fmt::format("cannot advance {}: {}", id, full_text(error)));
  return false;
}

}  // namespace

bool wants_its_session(const Ledger& ledger, const Task& task) {
  if (task.is_under_way()) return true;
  const auto drudger = drudger_occupied_by(ledger, task.id);
  return drudger && wants(task, get_session(ledger, *drudger->session_id));
}

Facts gather_facts(const Ledger& ledger, const Settings& settings, Task task) {
  Facts facts{.task = std::move(task)};
  facts.changes = changes_of(ledger, facts.task.id);
  facts.drudger_is_free = choose_drudger(list_drudgers(ledger), *facts.task.project_id, settings).has_value();
  facts.first_in_line = !task_ahead_in_line(ledger, facts.task);
  facts.blocker_is_unmerged = std::ranges::any_of(facts.changes, &Change::is_stacked) &&
                              !unmet_dependencies(ledger, facts.task.id).empty();
  facts.release_is_due =
      std::ranges::none_of(facts.changes, &Change::needs_merging) && awaits_publishing(ledger, facts.task.id);
  facts.owed_pass = owed_pass(ledger, settings, facts.task, facts.changes);
  facts.contest_is_over = facts.task.phase == Phase::comparing && !facts.task.candidate_of &&
                          std::ranges::none_of(candidates_of(ledger, facts.task.id), is_contending);
  return facts;
}

void set_aside(Site& site, const TaskLock&, const TaskId& id, const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const auto* held = dynamic_cast<const HeldBack*>(&failure);
  Transaction transaction{site.ledger};
  Task task = get_task(site.ledger, id);
  // A contest does not wait for a login or for credit.
  const bool only_waits =
      held != nullptr && held->only_waits() &&
      (!task.candidate_of || held->obstacle.phase != Phase::waiting_limit || held->obstacle.worth_waiting);
  if (only_waits) {
    task.move_to(Phase::queued, task.reason);
  } else {
    task.move_to(
        error != nullptr && error->kind() == ErrorKind::budget_exceeded ? Phase::budget : Phase::tool,
        mask_secrets(full_text(failure)));
  }
  save_task(transaction, task, only_waits ? "task.requeued" : "task.blocked");
  transaction.commit();
}

Task settle(Site& site, const TaskLock&, const TaskId& id) {
  if (const auto drudger = drudger_occupied_by(site.ledger, id)) {
    const SessionId& session = *drudger->session_id;
    if (is_alive(site.ledger, session)) {
      if (Task task = get_task(site.ledger, id); wants_its_session(site.ledger, task)) return task;
      stop_and_wait(site.ledger, session);
    }
    close_out(site, session);
  }
  if (Task task = get_task(site.ledger, id);
      task.status != Status::accepted && task.status != Status::blocked)
    return task;
  note_merges(site, get_task(site.ledger, id), changes_of(site.ledger, id));
  return get_task(site.ledger, id);
}

bool advance(Site& site, const TaskLock& lock, const TaskId& id) {
  const std::int64_t before = last_event_of(site.ledger, id);
  for (Task task = settle(site, lock, id);
       task.is_under_way() && task.phase != Phase::working && !drudger_occupied_by(site.ledger, id);
       task = settle(site, lock, id)) {
    try {
      if (!take_step(site, task)) break;
    } catch (const std::exception& failure) {
      set_aside(site, lock, id, failure);
    }
  }
  if (last_event_of(site.ledger, id) == before) return false;
  if (const Task task = get_task(site.ledger, id); task.status == Status::blocked && !task.candidate_of)
    note_clashes(site.ledger, task);
  return true;
}

std::vector<TaskId> advance_all(Site& site, Busy busy) {
  std::vector<TaskId> moved;
  const auto is_skipped = [&](const TaskId& id) {
    return busy == Busy::skip && TaskLock::is_held(site.ledger, id);
  };
  const auto is_wanted = [&](const TaskId& id) {
    return wants_its_session(site.ledger, find_task(site.ledger, id).value_or(Task{}));
  };
  for (bool again = true; std::exchange(again, false);) {
    // Those in a line come first, so that they get a Drudger that has just been freed.
    for (const TaskId& id : tasks_in_pipeline(site.ledger)) {
      if ((is_running(site, id) && is_wanted(id)) || is_skipped(id) || !try_to_advance(site, id)) continue;
      if (std::ranges::count(moved, id) == 0) moved.push_back(id);
      again = true;
    }
  }
  return moved;
}

void advance_after_session(Site& site, const TaskId& id) {
  const std::vector<TaskId> waiting = tasks_in_pipeline(site.ledger);
  if (waiting.empty() || !find_task(site.ledger, waiting.front()).value_or(Task{}).line_place) {
    try_to_advance(site, id);
  } else if (const TaskLock lock{site.ledger, id}; find_task(site.ledger, id)) {
    settle(site, lock, id);
  }
  advance_all(site, Busy::wait);
}

void rejoin_line(Site& site, const TaskLock& lock, const TaskId& id) {
  settle(site, lock, id);
  Transaction transaction{site.ledger};
  Task task = get_task(site.ledger, id);
  if (task.status != Status::accepted || task.is_under_way()) return;
  rejoin(transaction, task);
  transaction.commit();
}

}  // namespace drudge
