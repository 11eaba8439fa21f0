#include "commands/waiting.hpp"

#include <algorithm>

#include "commands/task_view.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "session/daemon_record.hpp"
#include "workspace/pool.hpp"

namespace drudge {

Settings settings_of(Context& context, const Task& task) try {
  if (!task.project_id) return {};
  const bool is_here = get_project(context.ledger(), *task.project_id).root == context.project_root();
  return is_here ? context.settings() : project_of(context.site(), task).settings;
} catch (const Error&) {
  return {};
}

Obstacle why_waiting(const Ledger& ledger, const Task& task, const Settings& settings) {
  const bool is_outside = !task.project_id || !task.owner.empty();
  if (auto obstacle =
          find_obstacle(ledger, task, settings, is_outside ? Starter::outside : Starter::scheduler))
    return *obstacle;
  if (is_outside) {
    return {is_paused(ledger) ? Phase::paused : Phase::queued,
            fmt::format("it has {}, so it is left for an outside worker",
                        task.project_id ? "an owner" : "no project")};
  }
  if (!find_daemon(ledger))
    return {Phase::queued, "no scheduler is running", {"start one with drudge work or drudge daemon start"}};
  if (!choose_drudger(list_drudgers(ledger), *task.project_id, settings))
    return {Phase::queued, "every Drudger is busy"};
  return {Phase::queued, "other tasks come first, or it is starting now"};
}

std::vector<TaskId> waiting_for_decisions(Context& context, const std::vector<TaskId>& queued) {
  std::vector<TaskId> waiting;
  for (const TaskId& id : queued) {
    const std::vector<TaskId> blockers = unmet_dependencies(context.ledger(), id);
    if (blockers.empty()) continue;
    const Task task = get_task(context.ledger(), id);
    const MergeSettings merge = settings_of(context, task).merge;
    const bool stacks = merge.stack && std::ranges::any_of(blockers, [&](const TaskId& blocker) {
                          return holds_every_dependency(context.ledger(), blocker, task);
                        });
    if (task.status == Status::ready && merge.policy == MergePolicy::manual && !stacks) waiting.push_back(id);
  }
  return waiting;
}

void render_outlook(Page& page, const std::vector<TaskId>& waiting, bool is_scheduled) {
  if (!waiting.empty()) {
    page.line(Cell{fmt::format("{} will wait for your decision on an earlier task.", ids_in_words(waiting)),
                   Tone::attention});
    page.line(
        Cell{"With merge.stack = true, a task goes on from the branch of the one before it.", Tone::faint});
  }
  page.line(Cell{is_scheduled ? "The scheduler takes it from here. See: drudge status"
                              : "Work through the queue with: drudge work",
                 Tone::faint});
}

}  // namespace drudge
