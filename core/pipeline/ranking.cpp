#include "pipeline/ranking.hpp"

#include <algorithm>
#include <list>

#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/answers.hpp"
#include "model/contest.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/passes.hpp"
#include "pipeline/record.hpp"
#include "session/follow_ups.hpp"
#include "session/handback.hpp"
#include "session/pass_outcome.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

struct Entry {
  Task task;
  Changes changes;
  // Of its present heads, whether it gave an answer or not.
  std::optional<Pass> audit;
  Standing standing;
};

Entry entry_of(const Ledger& ledger, Task task) {
  Entry entry{std::move(task)};
  entry.changes = changes_of(ledger, entry.task.id);
  Standing& standing = entry.standing;
  standing.attempts = entry.task.attempts;
  standing.cost = total_spend(sessions_of(ledger, entry.task.id)).cost_usd.count;
  const Passes passes = passes_of(ledger, entry.task.id);
  const Pass* tests = latest_done(passes, SessionKind::check);
  standing.weakens_tests = tests != nullptr && !objection_of(*tests).empty();
  for (const Pass& pass : passes) {
    if (pass.kind == SessionKind::audit && pass.state != PassState::cut_short &&
        pass.heads == heads_of(entry.changes))
      entry.audit = pass;
  }
  if (!entry.audit || entry.audit->state != PassState::done) return entry;
  const Audit audit = audit_of(*entry.audit);
  const auto count = [&](Severity severity) {
    return static_cast<int>(std::ranges::count(audit.findings, severity, &Finding::severity));
  };
  standing.is_unaudited = false;
  standing.blockers = count(Severity::blocker);
  standing.majors = count(Severity::major);
  standing.minors = count(Severity::minor);
  standing.lacks_approval = audit.recommendation != Recommendation::approve;
  return entry;
}

void give_up(Transaction& transaction, Task& task, const std::vector<Task>& candidates) {
  Strings fates{"no candidate has checked work"};
  std::optional<Phase> phase;
  for (const Task& candidate : candidates) {
    fates.push_back(fmt::format("{}: {}", candidate.id, clip(candidate.reason, 4 * KiB)));
    if (candidate.status == Status::blocked && (!phase || candidate.phase == Phase::question))
      phase = candidate.phase;
  }
  task.move_to(phase.value_or(Phase::failed), join(fates, "\n"));
  save_task(transaction, task, "task.blocked");
}

void dismiss(Transaction& transaction, const Task& task, Task loser) {
  for (const Change& change : changes_of(transaction.ledger(), loser.id)) {
    if (!change.has_work()) continue;
    record_kept(transaction, {task.id, change.repository, "refs/heads/" + change.branch, change.head,
                              fmt::format("the candidate {}", loser.id)});
  }
  loser.move_to(Phase::aborted, "not chosen: " + loser.reason);
  save_task(transaction, loser, "candidate.dismissed");
}

void adopt(Transaction& transaction, const Settings& settings, Task& task, Entry best) {
  Task& winner = best.task;
  for (Change& change : best.changes) change.task_id = task.id;
  save_changes(transaction, task.id, best.changes);
  winner.move_to(Phase::accepted, "chosen: " + best.standing.in_words());
  save_task(transaction, winner, "candidate.chosen");

  task.agent = winner.agent;
  task.model = winner.model;
  task.conversation = winner.conversation;
  task.summary = winner.summary;
  task.attempts = winner.attempts;
  task.move_to(Phase::verifying);
  if (best.audit) {
    best.audit->fix = settings.review.audit_fix;
    hand_pass_to(transaction, *best.audit, task.id);
    if (best.audit->fix && !best.standing.is_unaudited)
      send_findings_back(*best.audit, task, settings.limits.attempts);
  }
  save_task(transaction, task, "contest.decided", {{"winner", winner.id.text}});
  for (const Session& session : sessions_of(transaction.ledger(), winner.id)) {
    if (session.writes()) add_follow_ups(transaction, task, stored_handback(session.run_dir).follow_ups);
  }
}

}  // namespace

void await_comparison(Site& site, const Project& project, Facts facts) {
  const bool changes_files = std::ranges::any_of(facts.changes, [&](const Change& change) {
    return change.has_work() &&
           !changed_files(project.git(change.repository), change.base, change.head).empty();
  });
  if (changes_files) {
    look_at_tests(site, project, facts.task, facts.changes);
    facts.task.move_to(Phase::comparing, entry_of(site.ledger, facts.task).standing.in_words());
  } else {
    facts.task.move_to(Phase::no_changes, "the work changes no file");
  }
  record(site.ledger, facts.task, facts.changes, "candidate.finished");
}

void choose_candidate(Site& site, const Project& project, Task task) {
  std::list<TaskLock> locks;
  std::vector<Task> candidates;
  for (const Task& candidate : open_candidates_of(site.ledger, task.id))
    candidates.push_back(settle(site, locks.emplace_back(site.ledger, candidate.id), candidate.id));
  std::erase_if(candidates, [](const Task& candidate) { return !candidate.is_open(); });
  if (std::ranges::any_of(candidates, is_contending)) return;

  std::vector<Entry> entries;
  for (const Task& candidate : candidates) {
    if (candidate.phase == Phase::comparing) entries.push_back(entry_of(site.ledger, candidate));
  }
  Transaction transaction{site.ledger};
  if (const auto best = std::ranges::min_element(entries, {}, &Entry::standing); best == entries.end()) {
    give_up(transaction, task, candidates);
  } else {
    for (const Task& candidate : candidates) {
      if (candidate.id != best->task.id) dismiss(transaction, task, candidate);
    }
    adopt(transaction, project.settings, task, std::move(*best));
  }
  transaction.commit();
}

}  // namespace drudge
