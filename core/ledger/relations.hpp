// How Tasks bear on each other: dependencies, and scope keys, each of which also covers the paths below it.
#pragma once

#include "ledger/ledger.hpp"
#include "model/task.hpp"

namespace drudge {

// What follows FROM in a query of these relations. Each ends in a condition that can be extended.
constexpr std::string_view unmet_dependencies_sql =
    "dependencies AS edge CROSS JOIN tasks AS needed ON needed.id = edge.needs WHERE needed.status != 'DONE'";
constexpr std::string_view scope_clashes_sql =
    "scope_paths AS ours CROSS JOIN scope_paths AS theirs INDEXED BY held_paths ON theirs.path = ours.path "
    "WHERE theirs.held AND theirs.whole >= 1 - ours.whole AND theirs.task_id != ours.task_id";

// Saving a Task keeps these up to date.
void index_dependencies(Transaction& transaction, const Task& task);
void index_readiness(Transaction& transaction, const Task& task);
void index_scope(Transaction& transaction, const Task& task);

std::vector<TaskId> unmet_dependencies(const Ledger& ledger, const TaskId& task);
std::optional<TaskId> cancelled_dependency(const Ledger& ledger, const TaskId& task);
std::vector<TaskId> dependants_of(const Ledger& ledger, const TaskId& task);
// The shortest way from `from` to `to` along dependencies, both included; empty when there is none.
std::vector<TaskId> dependency_chain(const Ledger& ledger, const TaskId& from, const TaskId& to);

struct ScopeClash {
  TaskId holder;
  // The holder's keys that overlap, sorted.
  Strings keys;
};
std::optional<ScopeClash> find_scope_clash(const Ledger& ledger, const TaskId& task);

}  // namespace drudge
