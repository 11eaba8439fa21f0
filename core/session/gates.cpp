#include "session/gates.hpp"

#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"

namespace drudge {
namespace {

std::optional<Obstacle> dependency_obstacle(const Ledger& ledger, const Task& task) {
  if (task.depends_on.empty()) return std::nullopt;
  const std::vector<TaskId> unmet = unmet_dependencies(ledger, task.id);
  if (unmet.empty()) return std::nullopt;
  Strings states;
  for (const TaskId& id : unmet)
    states.push_back(fmt::format("{} ({})", id, name_of(get_task(ledger, id).status)));
  return Obstacle{
      Phase::waiting_dependency,
      "it depends on " + list_some(states),
      {fmt::format("finish that first, or run: drudge task edit {} --unblock {}", task.id, unmet.front())}};
}

std::optional<Obstacle> scope_obstacle(const Ledger& ledger, const Task& task) {
  const auto clash = find_scope_clash(ledger, task.id);
  if (!clash) return std::nullopt;
  return Obstacle{Phase::waiting_scope,
                  fmt::format("{} holds the scope {}", clash->holder, list_some(clash->keys)),
                  {fmt::format("finish it, or run: drudge task abort {}", clash->holder)}};
}

std::optional<Obstacle> budget_obstacle(const Ledger& ledger, const Task& task, const Limits& limits) {
  if (!task.token_budget && limits.task_cost_usd == Money{}) return std::nullopt;
  const Spend spent = total_spend(sessions_of(ledger, task.id));
  if (limits.task_cost_usd != Money{} && spent.cost_usd >= limits.task_cost_usd) {
    return Obstacle{Phase::waiting_budget,
                    fmt::format("it has cost {}, and limits.task_cost_usd is {}",
                                format_money(spent.cost_usd), format_money(limits.task_cost_usd)),
                    {"raise that limit to go on"}};
  }
  if (!task.token_budget || spent.tokens < *task.token_budget) return std::nullopt;
  return Obstacle{Phase::waiting_budget,
                  fmt::format("it has used {} tokens of its budget of {}", spent.tokens, *task.token_budget),
                  {fmt::format("raise it with: drudge task edit {} --budget TOKENS", task.id)}};
}

void refuse_for(const std::optional<Obstacle>& obstacle, const Task& task) {
  if (!obstacle) return;
  throw Error{obstacle->phase == Phase::waiting_budget ? ErrorKind::budget_exceeded : ErrorKind::conflict,
              fmt::format("cannot start {}: {}", task.id, obstacle->reason), obstacle->hint};
}

}  // namespace

std::optional<Obstacle> find_obstacle(const Ledger& ledger, const Task& task, const Limits& limits) {
  if (auto obstacle = dependency_obstacle(ledger, task)) return obstacle;
  if (auto obstacle = scope_obstacle(ledger, task)) return obstacle;
  return budget_obstacle(ledger, task, limits);
}

void check_gates(const Ledger& ledger, const Task& task, const Limits& limits) {
  refuse_for(budget_obstacle(ledger, task, limits), task);
  refuse_for(dependency_obstacle(ledger, task), task);
  check_scope(ledger, task);
}

void check_scope(const Ledger& ledger, const Task& task) { refuse_for(scope_obstacle(ledger, task), task); }

}  // namespace drudge
