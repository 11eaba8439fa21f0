#include "ledger/relations.hpp"

#include <algorithm>

#include "ledger/rows.hpp"

namespace drudge {

void index_dependencies(Transaction& transaction, const Task& task) {
  rows::execute(transaction, "DELETE FROM dependencies WHERE task_id = ?", task.id);
  for (const TaskId& needed : task.depends_on) {
    rows::execute(transaction, "INSERT OR IGNORE INTO dependencies VALUES (?, ?)", task.id, needed);
  }
}

void index_readiness(Transaction& transaction, const Task& task) {
  rows::execute(transaction,
                fmt::format("UPDATE tasks SET early = EXISTS (SELECT 1 FROM {} AND edge.task_id = tasks.id "
                            "AND needed.status NOT IN ('REVIEW', 'ACCEPTED')) "
                            "WHERE id IN (SELECT ?1 UNION SELECT task_id FROM dependencies WHERE needs = ?1)",
                            unmet_dependencies_sql),
                task.id);
}

void index_scope(Transaction& transaction, const Task& task) {
  rows::execute(transaction, "DELETE FROM scope_paths WHERE task_id = ?", task.id);
  // A candidate's scope is held for it by its Task.
  for (const std::string& key : task.is_open() && !task.candidate_of ? task.scope : Strings{}) {
    for (std::size_t end = 0; end != std::string::npos;) {
      end = key.find('/', end + 1);
      rows::execute(transaction, "INSERT OR IGNORE INTO scope_paths VALUES (?, ?, ?, ?, ?)", task.id, key,
                    key.substr(0, end), end == std::string::npos, task.holds_scope);
    }
  }
}

std::vector<TaskId> unmet_dependencies(const Ledger& ledger, const TaskId& task) {
  return rows::column<TaskId>(
      ledger,
      fmt::format("SELECT needed.id FROM {} AND edge.task_id = ? ORDER BY needed.serial",
                  unmet_dependencies_sql),
      task);
}

std::vector<TaskId> dependants_of(const Ledger& ledger, const TaskId& task) {
  return rows::column<TaskId>(
      ledger, "SELECT id FROM dependencies CROSS JOIN tasks ON id = task_id WHERE needs = ? ORDER BY serial",
      task);
}

std::vector<TaskId> dependency_chain(const Ledger& ledger, const TaskId& from, const TaskId& to) {
  // Searched backwards, since a new Task has no dependants and so costs one query.
  std::map<TaskId, TaskId> next_hop{{to, to}};
  for (std::vector<TaskId> wave{to}; !wave.empty() && !next_hop.contains(from);) {
    for (const TaskId& task : std::exchange(wave, {})) {
      for (const TaskId& dependant : dependants_of(ledger, task)) {
        if (next_hop.emplace(dependant, task).second) wave.push_back(dependant);
      }
    }
  }
  if (!next_hop.contains(from)) return {};
  std::vector<TaskId> chain{from};
  while (chain.back() != to) chain.push_back(next_hop[chain.back()]);
  return chain;
}

std::optional<ScopeClash> find_scope_clash(const Ledger& ledger, const TaskId& task) {
  const auto holders = rows::column<TaskId>(
      ledger, fmt::format("SELECT theirs.task_id FROM {} AND ours.task_id = ? LIMIT 1", scope_clashes_sql),
      task);
  if (holders.empty()) return std::nullopt;
  return ScopeClash{
      holders.front(),
      rows::column<std::string>(
          ledger,
          fmt::format(
              "SELECT DISTINCT theirs.key FROM {} AND ours.task_id = ? AND theirs.task_id = ? ORDER BY 1",
              scope_clashes_sql),
          task, holders.front())};
}

std::optional<TaskId> cancelled_dependency(const Ledger& ledger, const TaskId& task) {
  const auto found = rows::column<TaskId>(
      ledger,
      fmt::format("SELECT needed.id FROM {} AND edge.task_id = ? AND needed.status = 'CANCELLED'",
                  unmet_dependencies_sql),
      task);
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

}  // namespace drudge
