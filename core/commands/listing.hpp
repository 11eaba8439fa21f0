// A page of Tasks, for the commands that show one.
#pragma once

#include "commands/define.hpp"
#include "ledger/listing.hpp"

namespace drudge {

struct TaskPage : Paged {
  std::vector<TaskLine> tasks;
};
BOOST_DESCRIBE_STRUCT(TaskPage, (Paged), (tasks))

TaskPage page_of_tasks(Context& context, TaskFilter filter, const Paging& paging);
// Children stand under their parents.
void render_task_lines(Page& page, const std::vector<TaskLine>& tasks);

}  // namespace drudge
