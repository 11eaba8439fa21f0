// Pages and counts of Tasks, whose cost does not grow with the ledger.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"
#include "model/usage.hpp"

namespace drudge {

struct TaskLine {
  TaskId id;
  std::string title;
  Status status = Status::inbox;
  std::optional<Phase> phase;
  int priority = 0;
  std::optional<TaskId> parent;
  std::optional<std::string> project;
  Money cost_usd;
  bool cost_estimated = false;
  Strings tags;
  Instant updated_at;
};
BOOST_DESCRIBE_STRUCT(TaskLine, (),
                      (id, title, status, phase, priority, parent, project, cost_usd, cost_estimated, tags,
                       updated_at))

// `queue` is the order in which Tasks would start, and `changed` puts the last one that changed first.
enum class TaskOrder { oldest, newest, queue, changed };
BOOST_DESCRIBE_ENUM(TaskOrder, oldest, newest, queue, changed)

struct TaskFilter {
  std::optional<ProjectId> project;
  std::optional<Status> status;
  std::optional<TaskId> parent;
  std::optional<std::string> ticket;
  std::optional<std::string> tag;
  // The last Task of the page before.
  std::optional<TaskId> after;
  // Negative for all.
  int limit = -1;
  // Words, each of which is in the id, title, description, tags, ticket or summary.
  std::string search;
  TaskOrder order = TaskOrder::oldest;
};

// A READY Task's phase says whether it waits for a dependency, a scope or its token budget.
std::vector<TaskLine> list_tasks(const Ledger& ledger, const TaskFilter& filter);
// By the status's name; statuses with no Task are left out.
std::map<std::string, std::int64_t> count_tasks(const Ledger& ledger, std::optional<ProjectId> project);
// The first READY Task, in the order of the queue, that `can_start`.
std::optional<Task> first_in_queue(const Ledger& ledger, std::optional<ProjectId> project,
                                   const std::function<bool(const Task&)>& can_start);

}  // namespace drudge
