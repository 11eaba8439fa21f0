#include "pipeline/review.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/passes.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/adrs.hpp"
#include "pipeline/clashes.hpp"
#include "pipeline/passes.hpp"
#include "pipeline/record.hpp"
#include "session/owed_pass.hpp"
#include "util/json_codec.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

Strings touched_files(const Project& project, const Changes& changes, const Strings& patterns) {
  Strings files;
  for (const Change& change : changes) {
    if (!change.has_work()) continue;
    for (const std::string& file :
         changed_files(project.git(change.repository), change.base, change.head, patterns)) {
      files.push_back(below(change.repository, file));
    }
  }
  return files;
}

// Empty when the standing decision applies.
std::string why_a_person_decides(const Project& project, const Changes& changes, const Evidence& evidence) {
  if (evidence.passed.empty())
    return fmt::format("merge.policy is auto, but there is no verify command{} to pass",
                       project.settings.forge.is_local() ? "" : " and no check");
  const Strings& patterns = project.settings.merge.protected_;
  const Strings touched = patterns.empty() ? Strings{} : touched_files(project, changes, patterns);
  return touched.empty() ? "" : "it changes protected paths, so a person must decide: " + list_some(touched);
}

}  // namespace

void request_review(Site& site, const Project& project, Facts facts) {
  Task& task = facts.task;
  const bool is_pushed =
      std::ranges::any_of(facts.changes, [](const Change& change) { return !change.pushed.empty(); });
  if (!is_pushed && touched_files(project, facts.changes, {}).empty()) {
    Transaction transaction{site.ledger};
    task.move_to(Phase::no_changes, "the work changes no file");
    tell_objections(passes_of(site.ledger, task.id), task, facts.changes);
    save_task(transaction, task, "task.review");
    raise(transaction, about_task(Occasion::review_ready, task, std::to_string(last_event(site.ledger))));
    return transaction.commit();
  }
  if (project.settings.forge.is_local()) {
    return offer(site, project, task, facts.changes,
                 {has_verify_commands(facts.changes, project.settings) ? "verify passed" : ""});
  }
  // Under the standing decision, a Task that was brought up to date keeps its place while its checks run.
  const auto place = project.settings.merge.policy == MergePolicy::auto_ ? task.line_place : std::nullopt;
  task.move_to(Phase::ci_running, "its work is on its way to the forge");
  task.line_place = place;
  record(site.ledger, task, facts.changes, "task.review");
}

void offer(Site& site, const Project& project, Task& task, const Changes& changes, const Evidence& evidence) {
  const bool is_auto = evidence.policy.value_or(project.settings.merge.policy) == MergePolicy::auto_;
  std::string objection = review_adrs(site, project, task, changes);
  if (send_back_for_adrs(site.ledger, project.settings, task)) return;
  if (is_auto && objection.empty()) objection = why_a_person_decides(project, changes, evidence);
  const auto place = task.line_place;
  task.move_to(Phase::awaiting_decision, !objection.empty() ? objection
                                         : !evidence.passed.empty()
                                             ? evidence.passed
                                             : "no verify command is set, so nothing has checked it");
  look_at_tests(site, project, task, changes);
  const Passes passes = passes_of(site.ledger, task.id);
  tell_objections(passes, task, changes);
  const bool is_accepted =
      is_auto && objection.empty() && !is_held_back(passes, task, changes, project.settings);
  if (!is_accepted) note_clashes(site.ledger, task);
  Transaction transaction{site.ledger};
  save_task(transaction, task, "task.review");
  if (is_accepted) {
    // A Task that left the line only to be brought up to date gets its place back.
    task.line_place = place;
    accept(transaction, task, changes, standing_decision, evidence.passed);
  } else {
    // Work that comes back after a mere update from its base is no news.
    raise(transaction, about_task(Occasion::review_ready, task,
                                  fmt::format("{}:{}", sessions_of(site.ledger, task.id).size(),
                                              evidence.occasion.value_or(last_event(site.ledger)))));
  }
  transaction.commit();
}

void record_decision(Transaction& transaction, Task& task, const Changes& changes, Decision decision) {
  decision.task_id = task.id;
  decision.created = transaction.time();
  for (const Change& change : changes) decision.heads[change.repository] = change.head;
  add_decision(transaction, decision);
  save_task(transaction, task, "operator." + name_of(decision.decision),
            {{"actor", decision.actor}, {"reason", decision.reason}, {"heads", json::from(decision.heads)}});
}

void accept(Transaction& transaction, Task& task, const Changes& changes, std::string actor,
            std::string reason) {
  task.move_to(Phase::merging);
  if (!task.line_place) task.line_place = next_number(transaction, "line");
  record_decision(transaction, task, changes,
                  {.decision = Verdict::accept, .actor = std::move(actor), .reason = std::move(reason)});
  if (std::ranges::none_of(changes, &Change::needs_merging)) finish(transaction, task, changes);
}

void finish(Transaction& transaction, Task& task, const Changes& changes) {
  const auto release = release_run_of(transaction.ledger(), task.id);
  if (release && release->awaits_publishing()) {
    task.move_to(Phase::merging, "publishing " + release->tag);
    return save_task(transaction, task, "release.due");
  }
  Strings merges;
  for (const Change& change : changes) {
    if (change.merged.empty()) continue;
    merges.push_back(fmt::format("{}{} as {}", change.base_branch,
                                 change.repository == "." ? "" : " of " + change.repository,
                                 abbreviated(change.merged)));
    if (!task.project_id) continue;
    save_landing(transaction, {*task.project_id, change.repository, change.base_branch, change.merged,
                               task.id, transaction.time(), false, transaction.time()});
  }
  task.order.reset();
  merges.empty() ? task.move_to(Phase::accepted, "there was nothing to merge")
                 : task.move_to(Phase::merged, "merged into " + join(merges, ", "));
  if (release && release->published) task.move_to(Phase::released, "released as " + release->tag);
  save_task(transaction, task, "task.done");
  for (const TaskId& id : dependants_of(transaction.ledger(), task.id)) {
    Task dependant = get_task(transaction.ledger(), id);
    if (dependant.phase == Phase::waiting_blocker && unmet_dependencies(transaction.ledger(), id).empty())
      rejoin(transaction, dependant);
  }
}

void rejoin(Transaction& transaction, Task& task) {
  task.move_to(Phase::merging);
  task.line_place = next_number(transaction, "line");
  save_task(transaction, task, "merge.rejoined");
}

}  // namespace drudge
