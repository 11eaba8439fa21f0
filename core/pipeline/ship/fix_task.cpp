#include "pipeline/ship/fix_task.hpp"

#include "ledger/contexts.hpp"
#include "ledger/notifications.hpp"
#include "ledger/shipping.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "session/excerpt.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

// Whether `fixes` fixes in a row have led up to this merge, each of which failed in its turn.
bool is_hopeless(const Ledger& ledger, const Deployment& deployment, int fixes) {
  TaskId task = deployment.task_id;
  for (int count = 0; count < fixes; ++count) {
    const auto earlier = deployment_fixed_by(ledger, deployment.name, task);
    if (!earlier) return false;
    task = earlier->task_id;
  }
  return true;
}

// Nothing that the platform said stands here, since a description is not fenced.
Task ticket_for(const Deployment& deployment) {
  Task task;
  task.title = fmt::format("Fix the {} deployment of {}", deployment.name, abbreviated(deployment.commit));
  task.description = fmt::format(
      "{} was merged into `{}` as {}, and its deployment failed. The log is attached as context.\n\n"
      "Find the cause in the code or its configuration, and fix it. If it lies outside the repository, such "
      "as a "
      "missing variable or an outage, change nothing and ask.",
      deployment.task_id, deployment.branch, deployment.commit);
  task.kind = TaskKind::fix;
  task.priority = 1;
  task.tags = {"deployment"};
  task.seed_key = key_of(deployment);
  task.project_id = deployment.project_id;
  task.repos = {deployment.repository};
  task.base = deployment.branch;
  tidy_ticket(task);
  return task;
}

void attach_log(Transaction& transaction, const TaskId& task, const Deployment& deployment,
                const std::string& log) {
  Excerpt excerpt;
  excerpt.add(log);
  const std::string body =
      fmt::format("{}\n{}", deployment.url, trim(log).empty() ? "The log is empty." : excerpt.text());
  attach_context(transaction, task,
                 {sha256(body), "deployment log of " + abbreviated(deployment.commit), 0, body.size()}, body);
}

}  // namespace

std::string in_words(const Deployment& deployment) {
  return fmt::format("the {} deployment of {} ({})", deployment.name, abbreviated(deployment.commit),
                     deployment.task_id);
}

std::string key_of(const Deployment& deployment) {
  return fmt::format("deployment:{}:{}:{}", deployment.project_id, deployment.name, deployment.commit);
}

TaskId fix_task_for(Transaction& transaction, const Deployment& deployment, const DeploymentTable& table,
                    const std::string& log) {
  const Ledger& ledger = transaction.ledger();
  if (const auto shared = fix_under_way(ledger, deployment)) {
    attach_log(transaction, *shared, deployment, log);
    raise(transaction, {Occasion::job_failed, "job_failed:failed:" + key_of(deployment),
                        fmt::format("The {} deployment of {} has failed too.\n{}\n{} has its log.",
                                    deployment.name, deployment.task_id, deployment.url, *shared),
                        shared});
    return *shared;
  }
  Task task = ticket_for(deployment);
  if (const auto imported = find_seeded_task(ledger, task.seed_key)) return imported->id;
  const bool is_queued = !is_hopeless(ledger, deployment, table.fixes);
  if (is_queued) queue(task);
  add_task(transaction, task);

  attach_log(transaction, task.id, deployment, log);
  const Occasion occasion = is_queued ? Occasion::job_failed : Occasion::needs_human;
  raise(transaction,
        {occasion, fmt::format("{}:failed:{}", name_of(occasion), key_of(deployment)),
         fmt::format("The {} deployment of {} has failed.\n{}\n{}", deployment.name, deployment.task_id,
                     deployment.url,
                     is_queued ? fmt::format("{} is queued to fix it.", task.id)
                               : fmt::format("Its fix waits for you, since {}.fixes is {}.\nNext: {}",
                                             table.key, table.fixes, next_command(task))),
         task.id});
  return task.id;
}

}  // namespace drudge
