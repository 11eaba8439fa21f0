// Which open branches will conflict with each other, as git found when they came to rest.
#pragma once

#include "ledger/ledger.hpp"
#include "model/change.hpp"

namespace drudge {

struct Clash {
  TaskId task_id;
  TaskId other_id;
  std::string repository;
  Commit head;
  Commit other_head;
  Strings files;
};
BOOST_DESCRIBE_STRUCT(Clash, (), (task_id, other_id, repository, head, other_head, files))

// The unmerged work of the project's other Tasks for the same base branch, newest first.
Changes rivals_of(const Ledger& ledger, ProjectId project, const Change& change, int limit);
void record_clash(Transaction& transaction, const Clash& clash);
void forget_clashes(Transaction& transaction, const TaskId& task);
// Those that still stand, each once: of one Task, or of all.
std::vector<Clash> list_clashes(const Ledger& ledger, const std::optional<TaskId>& task = {});

}  // namespace drudge
