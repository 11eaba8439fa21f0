#include "pipeline/ship/release_run.hpp"

#include "ledger/changes.hpp"
#include "ledger/contexts.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/review.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

// The procedure's own tools may have made the tag. One from before the run would release nothing.
Commit commit_to_tag(const ReleasePlace& place, const ReleaseRun& run, const Change& change) {
  const auto tags = place.tags();
  Commit tagged = tags.contains(run.tag) ? tags.at(run.tag) : place.git().resolve("refs/tags/" + run.tag);
  if (tagged.empty()) return change.merged.empty() ? change.head : change.merged;
  place.ensure_fetched(run.tag, tagged);
  if (place.git().is_ancestor(run.base, tagged)) return tagged;
  throw Conflict{fmt::format("the agent has reported {}, which is an older release", run.tag),
                 Hint{fmt::format("tell it with: drudge task resume {} --message TEXT", run.task_id)}};
}

}  // namespace

TaskId add_release_task(Transaction& transaction, const Project& project, const ReleasePlan& plan, Task task,
                        const std::string& actor) {
  if (const auto open = open_release_run(transaction.ledger(), project.id, plan.repository)) {
    throw Conflict{
        fmt::format("cannot begin a release: {} is not finished", *open),
        Hint{fmt::format("see drudge task status {0}, or end it with: drudge task abort {0}", *open)}};
  }
  if (plan.begun) {
    throw Conflict{fmt::format("cannot begin a release: {} is not finished", *plan.tag),
                   Hint{"finish it with: drudge release publish"}};
  }
  task.title = "Release " + (plan.repository == "." ? project.name : plan.repository);
  task.tags = {"release"};
  task.project_id = project.id;
  task.repos = {plan.repository};
  tidy_ticket(task);
  add_task(transaction, task);
  save_release_run(transaction, {task.id, plan.repository, actor});
  const auto attach = [&](const char* source, int priority, const std::string& body) {
    if (!body.empty())
      attach_context(transaction, task.id, {sha256(body), source, priority, body.size()}, body);
  };
  attach("playbook from the last release", 1, playbook_of(transaction.ledger(), project.id, plan.repository));
  attach("unreleased commits", 0,
         fmt::format("Last release: {}\nSuggested tag: {}\n\n{}", plan.previous.value_or("none"),
                     plan.tag.value_or("none, since nothing is new"), plan.notes));
  return task.id;
}

void publish_reported_release(Site& site, const Project& project, Facts facts) {
  Ledger& ledger = site.ledger;
  Task& task = facts.task;
  ReleaseRun run = release_run_of(ledger, task.id).value();
  const FileLock turn = lock_releases(ledger, project.id);
  const ReleasePlace place{site, project, run.repository};
  const Commit commit = commit_to_tag(place, run, facts.changes.front());
  auto release = find_release(ledger, project.id, run.repository, run.tag);
  if (!release || release->commit != commit) {
    const ReleasePlan plan = plan_release(ledger, project, place, {.tag = run.tag, .notes = run.notes});
    release = {project.id, run.repository, run.tag, commit, plan.notes, run.actor, task.id, now()};
  }
  if (!release->published_at) complete_release(ledger, project, place, *release);

  Transaction transaction{ledger};
  run.published = true;
  save_release_run(transaction, run);
  if (!run.playbook.empty()) save_playbook(transaction, project.id, run.repository, run.playbook);
  if (!facts.changes.front().has_work()) {
    record_decision(transaction, task, facts.changes,
                    {.decision = Verdict::accept, .actor = run.actor, .reason = "release run"});
  }
  finish(transaction, task, facts.changes);
  transaction.commit();
}

}  // namespace drudge
