#include "ledger/parts.hpp"

#include "ledger/rows.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

// Parts are children of their whole, or its siblings.
constexpr std::string_view parts_sql =
    "tasks WHERE parent = (SELECT ifnull(parent, id) FROM tasks WHERE id = ?1) AND candidate_of IS NULL "
    "AND instr(seed_key, 'part:' || ?1 || ':') IN (1, length('forge:') + 1)";

}  // namespace

std::string part_key(const Task& whole, std::string_view mark) {
  return fmt::format("{}part:{}:{}", whole.is_from_forge() ? "forge:" : "", whole.id, mark);
}

std::optional<TaskId> whole_of(const Task& task) {
  static const Pattern key{"^(?:forge:)?part:([^:]+):"};
  const auto match = task.parent && !task.candidate_of ? key.search(task.seed_key) : std::nullopt;
  return match ? std::optional{TaskId{match->back()}} : std::nullopt;
}

std::vector<Task> parts_of(const Ledger& ledger, const TaskId& whole) {
  return rows::select<Task>(ledger, fmt::format("{} ORDER BY serial", parts_sql), whole);
}

Money cost_of_other_parts(const Ledger& ledger, const Task& task) {
  return {rows::number(ledger,
                       fmt::format("SELECT sum(cost_usd) FROM sessions WHERE task_id IN "
                                   "(SELECT id FROM {} UNION SELECT ?1) AND task_id != ?2",
                                   parts_sql),
                       whole_of(task).value_or(task.id), task.id)};
}

}  // namespace drudge
