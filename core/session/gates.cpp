#include "session/gates.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/spending.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "session/casting.hpp"
#include "session/owed_pass.hpp"

namespace drudge {
namespace {

std::optional<Obstacle> dependency_obstacle(const Ledger& ledger, const Task& task) {
  if (task.depends_on.empty()) return std::nullopt;
  const std::vector<TaskId> unmet = unmet_dependencies(ledger, task.id);
  if (unmet.empty()) return std::nullopt;
  Strings states;
  for (const TaskId& id : unmet)
    states.push_back(fmt::format("{} ({})", id, name_of(get_task(ledger, id).status)));
  if (get_task(ledger, unmet.front()).status == Status::review) {
    return Obstacle{Phase::waiting_dependency,
                    "it depends on " + list_some(states),
                    {fmt::format("review that, then run: drudge task decide {} accept", unmet.front())}};
  }
  return Obstacle{
      Phase::waiting_dependency,
      "it depends on " + list_some(states),
      {fmt::format("finish that first, or run: drudge task edit {} --unblock {}", task.id, unmet.front())}};
}

std::optional<Obstacle> contest_obstacle(const Ledger& ledger, const Task& task) {
  if (!task.candidate_of) return std::nullopt;
  const Task parent = get_task(ledger, *task.candidate_of);
  if (parent.phase == Phase::comparing) return std::nullopt;
  return Obstacle{Phase::waiting_dependency,
                  fmt::format("it is a candidate of {}, which is {}", parent.id, parent.state()),
                  {"run: " + next_command(parent)}};
}

std::optional<Obstacle> scope_obstacle(const Ledger& ledger, const Task& task) {
  const auto clash = find_scope_clash(ledger, task.id);
  if (!clash) return std::nullopt;
  return Obstacle{Phase::waiting_scope,
                  fmt::format("{} holds the scope {}", clash->holder, list_some(clash->keys)),
                  {fmt::format("finish it, or run: drudge task abort {}", clash->holder)}};
}

std::optional<Obstacle> budget_obstacle(const Ledger& ledger, const Task& task, const Settings& settings) {
  const Money limit = settings.task_cost_limit();
  if (!task.token_budget && limit == Money{}) return std::nullopt;
  const Spend spent = charge_of(ledger, task);
  const bool is_spent = (limit != Money{} && spent.cost_usd >= limit) ||
                        (task.token_budget && spent.tokens >= *task.token_budget);
  if (is_spent && task.candidate_of) {
    return Obstacle{Phase::waiting_budget,
                    fmt::format("it has used its share of the budget of {}", *task.candidate_of),
                    {"raise that budget to go on"}};
  }
  if (limit != Money{} && spent.cost_usd >= limit) {
    return Obstacle{
        Phase::waiting_budget,
        fmt::format("it has cost {}, and {}.task_cost_usd is {}", format_money(spent.cost_usd),
                    limit == settings.limits.task_cost_usd ? "limits" : "ceilings", format_money(limit)),
        {"raise that limit to go on"}};
  }
  if (!task.token_budget || spent.tokens < *task.token_budget) return std::nullopt;
  return Obstacle{Phase::waiting_budget,
                  fmt::format("it has used {} tokens of its budget of {}", spent.tokens, *task.token_budget),
                  {fmt::format("raise it with: drudge task edit {} --budget TOKENS", task.id)}};
}

std::optional<Obstacle> ceiling_obstacle(const Ledger& ledger, ProjectId project, const Settings& settings) {
  for (const CeilingUse& use : ceiling_uses(ledger, project, settings.cost_ceilings(), now())) {
    if (use.room() > Money{}) continue;
    return Obstacle{Phase::waiting_budget,
                    use.in_words(),
                    {"raise that limit, or wait " +
                     (use.is_reached() ? "until " + local_time(use.resets_at) : "for those agents")},
                    use.resets_at};
  }
  return std::nullopt;
}

std::optional<Obstacle> pause_obstacle(const Ledger& ledger, Starter starter) {
  const Hold hold = current_hold(ledger);
  if (hold == Hold::none || (hold == Hold::drain && starter == Starter::pipeline)) return std::nullopt;
  return Obstacle{Phase::paused,
                  hold == Hold::drain ? "drudge is draining" : "drudge is paused",
                  {"run: drudge unpause"}};
}

// Of the harness that is named, or else of whatever the Task starts with.
std::optional<Obstacle> latch_obstacle(const Ledger& ledger, const Task& task, const Settings& settings,
                                       const std::string& harness = {}) {
  const std::vector<Latch> latches = closed_latches(ledger, now());
  if (latches.empty()) return std::nullopt;
  const PassRequest next =
      harness.empty() ? owed_pass(ledger, settings, task, changes_of(ledger, task.id)).value_or(PassRequest{})
                      : PassRequest{.harness = harness};
  const auto latch = cast_pass(ledger, settings, task, next, latches).latch;
  if (!latch) return std::nullopt;
  return Obstacle{
      Phase::waiting_limit,
      latch->in_words(),
      {fmt::format("{} run: drudge limit clear {}",
                   latch->needs_person() ? "put its login or its credit in order, and" : "to try sooner,",
                   latch->harness)},
      latch->until,
      !latch->needs_person()};
}

// Stacked work goes on from a Task in review, so that one holds nothing up.
std::optional<Obstacle> serial_obstacle(const Ledger& ledger, const Task& task, const Settings& settings) {
  if (!settings.scheduler.serial || task.candidate_of) return std::nullopt;
  std::vector statuses{Status::in_progress};
  if (!settings.merge.stack) statuses.insert(statuses.end(), {Status::accepted, Status::review});
  const auto other = other_task_in(ledger, task, statuses);
  if (!other) return std::nullopt;
  return Obstacle{Phase::queued,
                  fmt::format("scheduler.serial is on, and {} is not finished", *other),
                  {fmt::format("see: drudge task status {}", *other)}};
}

bool may_pass_dependencies(const Ledger& ledger, const Task& task, const Settings& settings,
                           Starter starter) {
  if (starter == Starter::outside || task.depends_on.empty()) return false;
  const bool goes_on =
      task.status != Status::ready && std::ranges::any_of(changes_of(ledger, task.id), &Change::is_stacked);
  return goes_on || blocker_to_stack_on(ledger, task, settings);
}

}  // namespace

std::optional<Obstacle> find_obstacle(const Ledger& ledger, const Task& task, const Settings& settings,
                                      Starter starter) {
  std::optional<Obstacle> found;
  if (!may_pass_dependencies(ledger, task, settings, starter)) found = dependency_obstacle(ledger, task);
  if (!found) found = contest_obstacle(ledger, task);
  if (!found) found = scope_obstacle(ledger, task);
  if (!found) found = budget_obstacle(ledger, task, settings);
  if (found || starter == Starter::outside || !task.project_id) return found;
  found = ceiling_obstacle(ledger, *task.project_id, settings);
  if (found || starter == Starter::person) return found;
  if (starter == Starter::scheduler || was_dispatched(ledger, task)) found = pause_obstacle(ledger, starter);
  if (!found) found = latch_obstacle(ledger, task, settings);
  if (!found && starter == Starter::scheduler) found = serial_obstacle(ledger, task, settings);
  return found;
}

std::optional<Obstacle> find_project_obstacle(const Ledger& ledger, ProjectId project,
                                              const Settings& settings) {
  if (auto obstacle = pause_obstacle(ledger, Starter::scheduler)) return obstacle;
  return ceiling_obstacle(ledger, project, settings);
}

HeldBack::HeldBack(const Task& task, Obstacle found)
    : Error{found.phase == Phase::waiting_budget ? ErrorKind::budget_exceeded : ErrorKind::conflict,
            fmt::format("cannot start {}: {}", task.id, found.reason), found.hint},
      obstacle{std::move(found)} {}

void check_gates(const Ledger& ledger, const Task& task, const Settings& settings, Starter starter) {
  auto obstacle = budget_obstacle(ledger, task, settings);
  if (!obstacle) obstacle = find_obstacle(ledger, task, settings, starter);
  if (obstacle) throw HeldBack{task, std::move(*obstacle)};
}

void check_pass_gates(const Ledger& ledger, const Task& task, const Settings& settings, Starter starter,
                      const std::string& harness) {
  auto found = budget_obstacle(ledger, task, settings);
  if (!found) found = ceiling_obstacle(ledger, *task.project_id, settings);
  if (!found &&
      (starter == Starter::scheduler || (starter == Starter::pipeline && was_dispatched(ledger, task))))
    found = pause_obstacle(ledger, starter);
  if (!found && starter != Starter::person) found = latch_obstacle(ledger, task, settings, harness);
  if (found) throw HeldBack{task, std::move(*found)};
}

void check_no_session(const Ledger& ledger, const TaskId& task, std::string_view action) {
  const auto drudger = drudger_occupied_by(ledger, task);
  if (!drudger) return;
  throw Conflict{fmt::format("cannot {} {}: its {} session is at work", action, task,
                             name_of(get_session(ledger, *drudger->session_id).kind)),
                 Hint{fmt::format("wait for it, or run: drudge stop {}", task)}};
}

void check_scope(const Ledger& ledger, const Task& task) {
  if (auto obstacle = scope_obstacle(ledger, task)) throw HeldBack{task, std::move(*obstacle)};
}

bool holds_every_dependency(const Ledger& ledger, const TaskId& blocker, const Task& task) {
  return std::ranges::all_of(task.depends_on, [&](const TaskId& other) {
    return !dependency_chain(ledger, blocker, other).empty();
  });
}

std::optional<TaskId> blocker_to_stack_on(const Ledger& ledger, const Task& task, const Settings& settings) {
  if (!settings.merge.stack) return std::nullopt;
  std::optional<TaskId> found;
  for (const TaskId& id : unmet_dependencies(ledger, task.id)) {
    const Task blocker = get_task(ledger, id);
    if (blocker.phase != Phase::awaiting_decision && blocker.status != Status::accepted) return std::nullopt;
    if (holds_every_dependency(ledger, id, task) && blocker.project_id == task.project_id &&
        !changes_of(ledger, id).empty())
      found = id;
  }
  return found;
}

}  // namespace drudge
