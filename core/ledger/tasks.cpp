#include "ledger/tasks.hpp"

#include "ledger/clashes.hpp"
#include "ledger/contests.hpp"
#include "ledger/events.hpp"
#include "ledger/failures.hpp"
#include "ledger/notifications.hpp"
#include "ledger/relations.hpp"
#include "ledger/rows.hpp"
#include "model/contest.hpp"

namespace drudge {
namespace {

// Room between neighbours in the queue, so that moving a Task seldom moves another.
constexpr std::int64_t place_gap = 1 << 16;

void note_failure(Transaction& transaction, const Task& task, const json::Object& details) {
  Failure failure{.task_id = task.id, .category = *task.phase, .summary = standard_summary(*task.phase)};
  if (const json::Value* summary = details.if_contains("summary")) failure.summary = summary->as_string();
  if (const json::Value* session = details.if_contains("session_id"))
    failure.session_id = json::to<SessionId>(*session);
  if (!failure.summary.empty()) record_failure(transaction, std::move(failure));
}

void store(Transaction& transaction, const Task& task, const json::Object& before, std::string_view event,
           json::Object details) {
  json::Object changes;
  const json::Value after = json::from(task);
  for (const auto& field : after.get_object()) {
    const json::Value* old = before.if_contains(field.key());
    if (old == nullptr || *old != field.value()) changes[field.key()] = field.value();
  }
  rows::save(transaction, "tasks", "id", task);
  if (changes.contains("depends_on")) index_dependencies(transaction, task);
  if (changes.contains("depends_on") || changes.contains("status")) index_readiness(transaction, task);
  if (changes.contains("scope") || changes.contains("status")) index_scope(transaction, task);
  const bool becomes_blocked =
      !before.empty() && changes.contains("status") && task.status == Status::blocked;
  details["changes"] = std::move(changes);
  log_event(transaction, event, task.id, details);
  if (!task.is_open()) forget_clashes(transaction, task.id);
  // A candidate that drops out needs nobody, and its Task says so if all do.
  if (!becomes_blocked || task.candidate_of) return;
  const std::int64_t seq = last_event(transaction.ledger());
  for (const Occasion occasion : occasions_of_block(task))
    raise(transaction, about_task(occasion, task, std::to_string(seq)));
  note_failure(transaction, task, details);
}

}  // namespace

std::optional<Task> find_task(const Ledger& ledger, const TaskId& id) {
  return rows::select_one<Task>(ledger, "tasks WHERE id = ?", id);
}

Task get_task(const Ledger& ledger, const TaskId& id) {
  if (auto task = find_task(ledger, id)) return std::move(*task);
  throw NotFound{fmt::format("there is no task {}", clip(id.text, 80)), Hint{"run: drudge task list --all"}};
}

std::optional<Task> find_seeded_task(const Ledger& ledger, std::string_view seed_key) {
  return rows::select_one<Task>(ledger, "tasks WHERE seed_key = ? AND seed_key != ''", seed_key);
}

void add_task(Transaction& transaction, Task& task) {
  const Ledger& ledger = transaction.ledger();
  if (task.id.empty()) {
    // A removed Task's id is never given out again, since branches and people still know it.
    do {
      task.id = {fmt::format("T-{}", next_number(transaction, "task"))};
    } while (last_event_of(ledger, task.id) != 0);
  } else if (const auto other = find_task(ledger, task.id)) {
    throw Conflict{fmt::format("cannot add {}: there is already a task {}", task.id, other->id),
                   Hint{"choose another id, or leave --id out"}};
  }
  if (task.scope.empty()) task.scope = {task.id.text};
  task.place = next_number(transaction, "place") * place_gap;
  task.created_at = task.updated_at = transaction.time();
  store(transaction, task, {}, "task.created", {});
}

void restore_task(Transaction& transaction, Task& task) {
  if (task.place == 0) task.place = next_number(transaction, "place") * place_gap;
  rows::execute(
      transaction,
      "INSERT INTO counters VALUES ('place', ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)",
      task.place / place_gap);
  store(transaction, task, {}, "task.created", {{"imported", true}});
}

void save_task(Transaction& transaction, Task& task, std::string_view event, json::Object details) {
  // Candidates follow their Task without their locks, so one that is saved from a stale reading follows
  // again.
  if (task.candidate_of) follow_parent(task, get_task(transaction.ledger(), *task.candidate_of));
  task.updated_at = transaction.time();
  store(transaction, task, json::from(get_task(transaction.ledger(), task.id)).get_object(), event,
        std::move(details));
  for (Task& candidate : open_candidates_of(transaction.ledger(), task.id)) {
    if (follow_parent(candidate, task)) save_task(transaction, candidate, "candidate.updated");
  }
}

void remove_task(Transaction& transaction, const Task& task) {
  for (Task& candidate : candidates_of(transaction.ledger(), task.id)) {
    candidate.candidate_of.reset();
    if (candidate.is_open()) candidate.move_to(Phase::aborted, fmt::format("{} was removed", task.id));
    save_task(transaction, candidate, "task.updated");
  }
  for (const TaskId& id : children_of(transaction.ledger(), task.id)) {
    Task child = get_task(transaction.ledger(), id);
    child.parent.reset();
    save_task(transaction, child, "task.updated");
  }
  for (const TaskId& id : dependants_of(transaction.ledger(), task.id)) {
    Task dependant = get_task(transaction.ledger(), id);
    std::erase(dependant.depends_on, task.id);
    save_task(transaction, dependant, "task.updated");
  }
  rows::execute(transaction, "DELETE FROM tasks WHERE id = ?", task.id);
  log_event(transaction, "task.removed", task.id, {{"title", task.title}});
}

void move_before(Transaction& transaction, Task& task, const Task& other) {
  const Ledger& ledger = transaction.ledger();
  const auto earlier = rows::column<TaskId>(
      ledger, "SELECT id FROM tasks WHERE place < ? AND id != ? ORDER BY place DESC", other.place, task.id);
  std::int64_t limit = other.place;
  task.priority = other.priority;
  task.place = --limit;
  save_task(transaction, task, "task.moved", {{"before", other.id.text}});
  for (const TaskId& id : earlier) {
    Task neighbour = get_task(ledger, id);
    if (neighbour.place < limit) break;
    neighbour.place = --limit;
    save_task(transaction, neighbour, "task.moved");
  }
}

std::vector<TaskId> children_of(const Ledger& ledger, const TaskId& parent) {
  return rows::column<TaskId>(ledger, "SELECT id FROM tasks WHERE parent = ? ORDER BY serial", parent);
}

std::vector<TaskId> tasks_in_pipeline(const Ledger& ledger) {
  return rows::column<TaskId>(
      ledger,
      fmt::format(
          "SELECT id FROM (SELECT id, line_place, updated_at FROM tasks INDEXED BY tasks_between_sessions "
          "WHERE phase IN ('planning', 'verifying', 'retrying', 'merging') "
          "UNION SELECT id, line_place, updated_at FROM drudgers CROSS JOIN tasks ON id = last_task_id "
          "WHERE session_id IS NOT NULL UNION SELECT id, line_place, updated_at FROM {}) ORDER BY line_place "
          "NULLS LAST, updated_at",
          ripe_contests_sql));
}

std::vector<Task> oldest_tasks(const Ledger& ledger, std::optional<ProjectId> project, Status status,
                               int limit) {
  if (!project)
    return rows::select<Task>(ledger, "tasks WHERE status = ? ORDER BY serial LIMIT ?", status, limit);
  return rows::select<Task>(ledger, "tasks WHERE project_id = ? AND status = ? ORDER BY serial LIMIT ?",
                            *project, status, limit);
}

std::vector<TaskId> tasks_in_phase(const Ledger& ledger, Phase phase) {
  return rows::column<TaskId>(ledger,
                              "SELECT id FROM tasks WHERE status = ? AND phase = ? ORDER BY updated_at",
                              status_of(phase), phase);
}

std::optional<TaskId> task_ahead_in_line(const Ledger& ledger, const Task& task) {
  const auto ahead = rows::column<TaskId>(
      ledger,
      "SELECT other.id FROM tasks AS other INDEXED BY tasks_in_line "
      "JOIN changes AS theirs ON theirs.task_id = other.id JOIN changes AS ours USING (repository, "
      "base_branch) "
      "WHERE other.line_place < ? AND other.project_id = ? AND ours.task_id = ? "
      "AND ours.head != ours.base AND theirs.head != theirs.base ORDER BY other.line_place LIMIT 1",
      task.line_place, task.project_id, task.id);
  return ahead.empty() ? std::nullopt : std::optional{ahead.front()};
}

std::optional<TaskId> other_task_in(const Ledger& ledger, const Task& task,
                                    const std::vector<Status>& statuses) {
  for (const Status status : statuses) {
    const auto found = rows::column<TaskId>(
        ledger, "SELECT id FROM tasks WHERE project_id = ? AND status = ? AND id != ? AND owner = '' LIMIT 1",
        task.project_id, status, task.id);
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

}  // namespace drudge
