#include "commands/needs.hpp"

#include <algorithm>
#include <array>

#include "commands/task_view.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "session/run_directory.hpp"

namespace drudge {
namespace {

constexpr std::array patient_phases{Phase::ci_running, Phase::merging, Phase::waiting_blocker};

std::vector<Task> oldest_waiting(const Ledger& ledger, std::optional<ProjectId> project, Status status,
                                 int most) {
  int wanted = most;
  for (const Phase phase : patient_phases) {
    if (status_of(phase) == status) wanted += static_cast<int>(tasks_in_phase(ledger, phase).size());
  }
  std::vector<Task> tasks = oldest_tasks(ledger, project, status, wanted);
  std::erase_if(tasks, [](const Task& task) { return is_patient(task.phase); });
  if (std::ssize(tasks) > most) tasks.erase(tasks.begin() + most, tasks.end());
  return tasks;
}

// A question takes the place of the newest failure, so that old failures cannot hide it.
void make_room_for_questions(const Ledger& ledger, std::optional<ProjectId> project,
                             std::vector<Task>& blocked) {
  for (const TaskId& id : tasks_in_phase(ledger, Phase::question)) {
    const auto failure = std::find_if(blocked.rbegin(), blocked.rend(),
                                      [](const Task& task) { return task.phase != Phase::question; });
    if (failure == blocked.rend()) return;
    Task task = get_task(ledger, id);
    if ((project && task.project_id != project) || std::ranges::count(blocked, id, &Task::id) > 0) continue;
    blocked.erase(std::next(failure).base());
    blocked.push_back(std::move(task));
  }
}

}  // namespace

bool is_patient(std::optional<Phase> phase) { return std::ranges::count(patient_phases, phase) > 0; }

std::int64_t unlisted_needs(const Ledger& ledger, std::optional<ProjectId> project, Status status,
                            int most_of_each) {
  std::int64_t more = count_tasks(ledger, project)[name_of(status)] - most_of_each;
  for (const Phase phase : patient_phases) {
    if (more <= 0 || status_of(phase) != status) continue;
    more -= std::ranges::count_if(tasks_in_phase(ledger, phase), [&](const TaskId& id) {
      return !project || get_task(ledger, id).project_id == project;
    });
  }
  return std::max<std::int64_t>(more, 0);
}

std::vector<Need> find_needs(const Ledger& ledger, std::optional<ProjectId> project, int most_of_each) {
  std::vector<Need> needs;
  for (const Status status : {Status::blocked, Status::review, Status::accepted}) {
    std::vector<Task> tasks = oldest_waiting(ledger, project, status, most_of_each);
    if (status == Status::blocked) make_room_for_questions(ledger, project, tasks);
    for (const Task& task : tasks)
      needs.push_back(
          {task.id, task.title, task.status, task.phase, clip(task.reason, KiB), next_command(task)});
  }
  for (const Drudger& drudger : list_drudgers(ledger)) {
    if (!drudger.session_id || project.value_or(drudger.project_id) != drudger.project_id) continue;
    if (!RunDirectory{get_session(ledger, *drudger.session_id).run_dir}.is_quiet(now())) continue;
    const Task task = get_task(ledger, *drudger.last_task_id);
    needs.push_back({task.id, task.title, task.status, task.phase, "its agent has gone quiet",
                     fmt::format("drudge task runlog {}", task.id)});
  }
  return needs;
}

}  // namespace drudge
