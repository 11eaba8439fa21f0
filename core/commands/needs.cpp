#include "commands/needs.hpp"

#include "commands/task_view.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"

namespace drudge {

std::vector<Need> find_needs(const Ledger& ledger, std::optional<ProjectId> project, int most_of_each) {
  std::vector<Need> needs;
  for (const Status status : {Status::blocked, Status::review, Status::accepted}) {
    for (const Task& task : oldest_tasks(ledger, project, status, most_of_each)) {
      if (!task.is_under_way() && task.phase != Phase::waiting_blocker && task.phase != Phase::ci_running)
        needs.push_back(
            {task.id, task.title, task.status, task.phase, clip(task.reason, KiB), next_command(task)});
    }
  }
  for (const Drudger& drudger : list_drudgers(ledger)) {
    if (!drudger.session_id || project.value_or(drudger.project_id) != drudger.project_id) continue;
    if (view_session(get_session(ledger, *drudger.session_id)).outcome != Outcome::needs_babysitting)
      continue;
    const Task task = get_task(ledger, *drudger.last_task_id);
    needs.push_back({task.id, task.title, task.status, task.phase, "its agent has gone quiet",
                     fmt::format("drudge task runlog {}", task.id)});
  }
  return needs;
}

}  // namespace drudge
