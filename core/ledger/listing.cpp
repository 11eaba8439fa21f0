#include "ledger/listing.hpp"

#include <array>

#include "ledger/relations.hpp"
#include "ledger/rows.hpp"
#include "ledger/tasks.hpp"

namespace drudge {
namespace {

struct Sorting {
  std::string_view key;
  std::string_view comparison;
  std::string_view clause;
};

constexpr std::array<Sorting, 4> sortings{{{"serial", ">", "serial"},
                                           {"serial", "<", "serial DESC"},
                                           {"priority, place, serial", ">", "priority, place, serial"},
                                           {"updated_at, serial", "<", "updated_at DESC, serial DESC"}}};

}  // namespace

std::vector<TaskLine> list_tasks(const Ledger& ledger, const TaskFilter& filter) {
  rows::Where where;
  where.add_if("project_id = ?", filter.project);
  where.add_if("status = ?", filter.status);
  where.add_if("parent = ?", filter.parent);
  where.add_if("ticket = ?", filter.ticket);
  where.add_if("EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ? COLLATE NOCASE)", filter.tag);
  for (const std::string& word : split(filter.search, ' ')) {
    where.add(
        "id || ' ' || title || ' ' || tags || ticket || ' ' || summary || ' ' || description LIKE ? ESCAPE "
        "'!'",
        "%" + replace_all(replace_all(replace_all(word, "!", "!!"), "%", "!%"), "_", "!_") + "%");
  }
  const Sorting& sorting = sortings.at(static_cast<std::size_t>(filter.order));
  where.add_if(fmt::format("({0}) {1} (SELECT {0} FROM tasks WHERE id = ?)", sorting.key, sorting.comparison),
               filter.after);
  const std::string columns = fmt::format(
      "SELECT id, title, status, CASE WHEN status != 'READY' THEN phase "
      "WHEN EXISTS (SELECT 1 FROM {} AND edge.task_id = tasks.id) THEN 'waiting_dependency' "
      "WHEN EXISTS (SELECT 1 FROM {} AND ours.task_id = tasks.id) THEN 'waiting_scope' "
      "WHEN token_budget IS NOT NULL AND token_budget <= (SELECT sum(tokens) FROM sessions WHERE task_id = "
      "tasks.id) "
      "THEN 'waiting_budget' ELSE phase END, "
      "priority, parent, (SELECT name FROM projects WHERE id = project_id), "
      "(SELECT sum(cost_usd) FROM sessions WHERE task_id = tasks.id), "
      "(SELECT max(cost_estimated) FROM sessions WHERE task_id = tasks.id), tags, updated_at FROM tasks",
      unmet_dependencies_sql, scope_clashes_sql);
  return rows::read_rows<TaskLine>(
      where.prepare(ledger, columns, fmt::format("ORDER BY {} LIMIT {}", sorting.clause, filter.limit)));
}

std::map<std::string, std::int64_t> count_tasks(const Ledger& ledger, std::optional<ProjectId> project) {
  rows::Where where;
  where.add_if("project_id = ?", project);
  std::map<std::string, std::int64_t> counts;
  auto statement =
      where.prepare(ledger, "SELECT status, sum(count) FROM task_counts", "AND count > 0 GROUP BY status");
  while (statement.step()) counts[std::string{statement.text(0)}] = statement.integer(1);
  return counts;
}

std::optional<Task> first_in_queue(const Ledger& ledger, std::optional<ProjectId> project,
                                   const std::function<bool(const Task&)>& can_start) {
  rows::Where where;
  where.add_if("project_id = ?", project);
  auto statement = where.prepare(ledger,
                                 fmt::format("SELECT id FROM tasks INDEXED BY {}",
                                             project ? "tasks_in_project_queue" : "tasks_in_queue"),
                                 fmt::format("AND status = 'READY' AND NOT early AND NOT EXISTS (SELECT 1 "
                                             "FROM {} AND ours.task_id = tasks.id) ORDER BY priority, place",
                                             scope_clashes_sql));
  while (statement.step()) {
    if (Task task = get_task(ledger, {std::string{statement.text(0)}}); can_start(task)) return task;
  }
  return std::nullopt;
}

}  // namespace drudge
