// A page of Tasks, for the commands that show one.
#pragma once

#include "commands/define.hpp"
#include "ledger/listing.hpp"

namespace drudge {

// Two open branches that git cannot merge.
struct ComingConflict {
  std::vector<TaskId> tasks;
  std::string repository;
  Strings files;
};
BOOST_DESCRIBE_STRUCT(ComingConflict, (), (tasks, repository, files))

struct TaskPage : Paged {
  std::vector<TaskLine> tasks;
  std::vector<ComingConflict> conflicts;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(TaskPage, (Paged), (tasks, conflicts, warnings))

TaskPage page_of_tasks(Context& context, TaskFilter filter, const Paging& paging);
void render_warnings(Page& page, const Strings& warnings);
// Children stand under their parents.
void render_task_lines(Page& page, const std::vector<TaskLine>& tasks);

}  // namespace drudge
