#include "pipeline/merge.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/notifications.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "model/lifecycle.hpp"
#include "pipeline/polish.hpp"
#include "pipeline/record.hpp"
#include "pipeline/review.hpp"
#include "util/json_codec.hpp"
#include "workspace/candidate.hpp"
#include "workspace/commits.hpp"
#include "workspace/landing.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

Commit base_tip(const Git& git, const Change& change) {
  Commit tip = git.tip(change.base_branch);
  if (!tip.empty()) return tip;
  throw Invalid{
      fmt::format("cannot merge {}: the base branch {} is gone", change.task_id, change.base_branch),
      Hint{"make that branch again, then resume the task"}};
}

void wait_for_checkout(Site& site, Facts& facts, const std::string& obstacle) {
  facts.task.move_to(Phase::waiting_checkout, obstacle);
  Transaction transaction{site.ledger};
  save_task(transaction, facts.task, "merge.waiting");
  raise(transaction,
        about_task(Occasion::needs_human, facts.task, "checkout:" + facts.changes.front().head.text));
  transaction.commit();
}

bool drop_stale_candidates(Site& site, const Project& project, Facts& facts) {
  const bool is_stale = std::ranges::any_of(facts.changes, [&](const Change& change) {
    const Git git = project.git(change.repository);
    return change.needs_merging() &&
           (base_tip(git, change) != change.onto || git.resolve(change.candidate.text).empty());
  });
  if (!is_stale) return false;
  for (Change& change : facts.changes) change.drop_candidate();
  record(site.ledger, facts.task, facts.changes, "merge.base_moved");
  return true;
}

}  // namespace

std::string work_message(const Git& git, const Task& task, const Change& change, const Strings& attribution) {
  std::string text{trim(without_attribution(task.summary, attribution))};
  if (!text.empty()) {
    const std::string title = first_line(text);
    const std::string_view heading =
        std::string_view{title}.substr(std::min(title.find_first_not_of("# "), title.size()));
    text = fmt::format("{}\n\n{}", heading.empty() ? task.title : heading,
                       trim(std::string_view{text}.substr(title.size())));
  } else if (const auto commits = commits_between(git, change.base, change.head, {"--no-merges"});
             commits.size() == 1) {
    text = read_commit(git, commits.front()).message;
  } else {
    text = task.title + "\n";
    for (const Commit& commit : commits) text += "\n- " + first_line(read_commit(git, commit).message);
  }
  return std::string{trim(text)};
}

void send_conflict_back(Site& site, const Project& project, Facts& facts, const Change& change,
                        const Strings& files) {
  Task& task = facts.task;
  const bool is_partial = std::ranges::any_of(facts.changes, &Change::is_merged);
  const Phase blocked = is_partial ? Phase::partly_merged : Phase::conflict;
  Order order{
      .kind = SessionKind::conflict,
      .problem = fmt::format("the work conflicts with {} in {}", change.base_branch, list_some(files)),
      .merge_base = true};
  if (project.settings.merge.resolve_conflicts) {
    send_back(task, std::move(order), blocked, project.settings.limits.attempts);
  } else {
    task.move_to(blocked, order.problem);
    task.order = std::move(order);
  }
  for (Change& each : facts.changes) each.drop_candidate();
  record(site.ledger, task, facts.changes, "merge.conflict", {{"files", json::from(files)}});
}

bool yield_to_person(Site& site, const fs::path& root, Task& task, Changes& changes) {
  for (Change& change : changes) {
    if (!change.merged.empty()) continue;
    const Git git{below(root, change.repository)};
    const Commit tip = git.tip(change.branch);
    if (tip.empty() || tip == change.head || (!change.pushed.empty() && tip == change.candidate)) continue;
    refresh(git, change);
    task.move_to(Phase::taken,
                 fmt::format("someone moved {} to {} after it was checked", change.branch, abbreviated(tip)));
    record(site.ledger, task, changes, "task.taken");
    return true;
  }
  return false;
}

void wait_for_blocker(Site& site, Task task) {
  Transaction transaction{site.ledger};
  const std::vector<TaskId> blockers = unmet_dependencies(site.ledger, task.id);
  if (blockers.empty()) return;
  task.move_to(Phase::waiting_blocker,
               fmt::format("it is stacked on {}, and merges after that", blockers.front()));
  save_task(transaction, task, "merge.waiting");
  transaction.commit();
}

bool is_checkout_in_the_way(const Site& site, const Task& task) {
  const fs::path root = get_project(site.ledger, *task.project_id).root;
  return std::ranges::any_of(changes_of(site.ledger, task.id), [&](const Change& change) {
    const Git git{below(root, change.repository)};
    return change.needs_merging() && git.tip(change.base_branch) == change.onto &&
           !obstacle_to_landing(git, change).empty();
  });
}

void make_candidates(Site& site, const Project& project, Facts facts) {
  const Strings attribution = attribution_of(site.ledger, facts.task.id);
  json::Object candidates;
  for (Change& change : facts.changes) {
    if (!change.needs_merging()) continue;
    const Git git = project.git(change.repository);
    change.onto = base_tip(git, change);
    const Candidate candidate = make_candidate(
        git, change, change.onto, project.settings.merge.method,
        fmt::format("{}\n\nTask: {}", work_message(git, facts.task, change, attribution), facts.task.id));
    if (candidate.commit.empty())
      return send_conflict_back(site, project, facts, change, candidate.conflicts);
    change.candidate = candidate.commit;
    change.candidate_verified = candidate.same_files && change.verified == change.head;
    candidates[change.repository] = {{"onto", change.onto.text}, {"candidate", change.candidate.text}};
  }
  record(site.ledger, facts.task, facts.changes, "merge.prepared", {{"candidates", candidates}});
}

void land_candidates(Site& site, const Project& project, Facts facts) {
  if (yield_to_person(site, project.root, facts.task, facts.changes) ||
      drop_stale_candidates(site, project, facts))
    return;
  for (const Change& change : facts.changes) {
    const std::string obstacle =
        change.needs_merging() ? obstacle_to_landing(project.git(change.repository), change) : "";
    if (!obstacle.empty()) return wait_for_checkout(site, facts, obstacle);
  }
  for (const Change& change : facts.changes) {
    if (!change.needs_merging()) continue;
    const Git git = project.git(change.repository);
    const std::string refusal = land(git, change);
    if (refusal.empty() || has_landed(git, change)) continue;
    // If the base has just moved, the next round notices.
    if (git.tip(change.base_branch) == change.onto) wait_for_checkout(site, facts, refusal);
    return;
  }
}

void note_merges(Site& site, Task task, Changes changes) {
  json::Object merged;
  for (Change& change : changes) {
    if (change.candidate.empty() || !change.merged.empty() || !change.pushed.empty()) continue;
    if (!has_landed(Git{below(get_project(site.ledger, *task.project_id).root, change.repository)}, change))
      continue;
    change.merged = change.candidate;
    merged[change.repository] = change.merged.text;
  }
  if (merged.empty()) return;
  Transaction transaction{site.ledger};
  save_changes(transaction, task.id, changes);
  save_task(transaction, task, "merge.landed", {{"commits", merged}});
  if (std::ranges::none_of(changes, &Change::needs_merging)) finish(transaction, task, changes);
  transaction.commit();
}

}  // namespace drudge
