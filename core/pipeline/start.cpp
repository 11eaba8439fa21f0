#include "pipeline/start.hpp"

#include <algorithm>

#include "forge/remote.hpp"
#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/sessions.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "model/contest.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/contest.hpp"
#include "pipeline/leases.hpp"
#include "pipeline/passes.hpp"
#include "pipeline/review.hpp"

namespace drudge {
namespace {

void prepare(const Site& site, const StartRequest& request, Task& task, const Changes& changes) {
  if (!task.project_id) task.project_id = request.project;
  switch (request.how) {
    case Start::run: return check_can_run(task);
    case Start::resume: return prepare_resume(task, request.message);
    case Start::rerun: break;
  }
  prepare_rerun(task, sessions_of(site.ledger, task.id));
  if (std::ranges::any_of(changes, &Change::is_merged)) {
    throw Conflict{fmt::format("cannot rerun {}: part of it is merged", task.id),
                   Hint{"run: " + next_command(task)}};
  }
}

void keep_branches(Transaction& transaction, const Task& task, const Changes& changes) {
  for (PullLink& pull : pulls_of(transaction.ledger(), task.id)) {
    if (pull.care == Care::watched) pull.care = pull.tracked ? Care::settled : Care::dropped;
    save_pull(transaction, pull);
  }
  for (const Change& change : changes) {
    if (!change.has_work()) continue;
    record_kept(transaction, {change.task_id, change.repository, "refs/heads/" + change.branch, change.head,
                              "an earlier run"});
  }
}

}  // namespace

std::optional<Session> start(Site& site, const StartRequest& request) {
  expire_leases(site.ledger);
  // Dead Sessions give up their Drudgers, and Tasks that were waiting for one go first.
  advance_all(site, Busy::skip);
  const TaskLock lock{site.ledger, request.task};
  Task task = settle(site, lock, request.task);
  const Changes changes = changes_of(site.ledger, task.id);
  prepare(site, request, task, changes);
  check_no_session(site.ledger, task.id, "start");
  const Project project = project_of(site, task);
  fetch_bases(site, project, task);
  const Changes carried = request.how == Start::rerun ? Changes{} : changes;
  const auto decide = [&](Transaction& transaction) {
    if (request.how == Start::rerun) keep_branches(transaction, task, changes);
    if (request.how == Start::run) return;
    record_decision(transaction, task, changes,
                    {.decision = Verdict::retry,
                     .actor = request.actor,
                     .reason = request.how == Start::rerun ? "rerun" : request.message});
  };
  if (!request.candidates.empty()) {
    check_contest(site, project, task, carried, request.candidates, request.starter);
    begin_contest(site, lock, project, task, request.candidates, request.starter, decide);
    return std::nullopt;
  }
  if (request.how != Start::rerun && !open_candidates_of(site.ledger, task.id).empty()) {
    resume_contest(site, lock, project, task, request.starter, decide);
    return std::nullopt;
  }
  if (request.how == Start::resume && !task.order &&
      (std::ranges::any_of(changes, &Change::has_work) || awaits_publishing(site.ledger, task.id))) {
    Transaction transaction{site.ledger};
    task.move_to(Phase::verifying);
    decide(transaction);
    transaction.commit();
    advance(site, lock, task.id);
    return std::nullopt;
  }
  return launch(site, project, draft_start(site, project, task, carried, request.starter), decide);
}

Rehearsal rehearse_start(Site& site, const StartRequest& request) {
  Task task = get_task(site.ledger, request.task);
  const Changes changes = changes_of(site.ledger, task.id);
  prepare(site, request, task, changes);
  const Project project = project_of(site, task);
  const Changes carried = request.how == Start::rerun ? Changes{} : changes;
  if (!project.settings.forge.is_local()) {
    for (const RepositorySettings& repository : project.settings.repositories) [[maybe_unused]]
      const Connection set_up{site, project, repository};
  }
  if (!request.candidates.empty()) {
    check_contest(site, project, task, carried, request.candidates, request.starter);
    task = played_by(task, read_players(request.candidates).front());
  }
  return rehearse(site, project, draft_agent_session(site, project, task, carried, request.starter));
}

}  // namespace drudge
