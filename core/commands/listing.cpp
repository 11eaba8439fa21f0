// task list, next and show
#include "commands/listing.hpp"

#include "commands/groups.hpp"
#include "commands/task_view.hpp"
#include "ledger/events.hpp"
#include "session/gates.hpp"

namespace drudge {
namespace {

struct List : Paging {
  std::optional<Status> status;
  std::optional<std::string> label;
  std::optional<std::string> ticket;
  std::optional<std::string> parent;
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(List, (Paging), (status, label, ticket, parent, all))

TaskPage list(Context& context, const List& given) {
  context.current_site();
  TaskFilter filter{.project = given.all ? std::nullopt : context.project_id(),
                    .status = given.status,
                    .ticket = given.ticket,
                    .tag = given.label};
  if (given.parent) filter.parent = context.task_id(*given.parent);
  return page_of_tasks(context, filter, given);
}

void render_list(Page& page, const TaskPage& result) {
  if (result.tasks.empty()) return page.line("There are no such tasks. Add one with: drudge task add TITLE");
  render_task_lines(page, result.tasks);
  result.render_footer(page);
}

struct Next {
  std::optional<TaskId> task_id;
  std::optional<TaskId> id;
  std::optional<TaskView> task;
  bool paused = false;
};
BOOST_DESCRIBE_STRUCT(Next, (), (task_id, id, task, paused))

Next next(Context& context, const NoParameters&) {
  const Ledger& ledger = context.current_site().ledger;
  const auto task = first_in_queue(ledger, context.project_id(), [&](const Task& ready) {
    return !find_obstacle(ledger, ready, context.settings().limits);
  });
  if (!task) return {.paused = is_paused(ledger)};
  return {task->id, task->id, view_task(context, task->id), is_paused(ledger)};
}

void render_next(Page& page, const Next& result) {
  result.task ? render_state(page, *result.task)
              : page.line("No task is READY and free to start. Queue one with: drudge task queue ID");
}

TaskView show(Context& context, const OneTask& given) {
  context.current_site();
  return view_task(context, context.task_id(given.id));
}

}  // namespace

TaskPage page_of_tasks(Context& context, TaskFilter filter, const Paging& paging) {
  if (paging.after) filter.after = context.task_id(*paging.after);
  filter.limit = paging.rows_wanted();
  TaskPage result;
  result.tasks = list_tasks(context.ledger(), filter);
  result.cut(result.tasks, paging, [](const TaskLine& line) { return line.id.text; });
  const bool paused = is_paused(context.ledger());
  const Money limit = filter.project ? context.settings().limits.task_cost_usd : Money{};
  for (TaskLine& line : result.tasks) {
    if (line.phase == Phase::queued && limit != Money{} && line.cost_usd >= limit)
      line.phase = Phase::waiting_budget;
    if (line.phase == Phase::queued && paused) line.phase = Phase::paused;
  }
  return result;
}

void render_task_lines(Page& page, const std::vector<TaskLine>& tasks) {
  const bool mixed =
      std::ranges::any_of(tasks, [&](const TaskLine& line) { return line.project != tasks.front().project; });
  const auto is_nested = [&](const TaskLine& line) {
    return line.parent && std::ranges::count(tasks, *line.parent, &TaskLine::id) > 0;
  };
  std::vector<Row> rows;
  const auto add = [&](const TaskLine& line, std::string_view indent) {
    Row& row = rows.emplace_back(Row{{fmt::format("{}{}", indent, line.id), Tone::strong},
                                     state_cell(line.status, line.phase),
                                     std::to_string(line.priority),
                                     cost_in_words(line.cost_usd, line.cost_estimated),
                                     line.title});
    if (mixed) row.insert(row.begin() + 1, line.project.value_or(""));
  };
  std::multimap<TaskId, const TaskLine*> children;
  for (const TaskLine& line : tasks) {
    if (is_nested(line)) children.emplace(*line.parent, &line);
  }
  for (const TaskLine& line : tasks) {
    if (is_nested(line)) continue;
    add(line, "");
    for (auto [child, end] = children.equal_range(line.id); child != end; ++child) add(*child->second, "  ");
  }
  Strings headings{"ID", "STATE", "PRI", "COST", "TITLE"};
  if (mixed) headings.insert(headings.begin() + 1, "PROJECT");
  page.table(headings, rows);
}

void add_listing(Commands& commands) {
  commands.push_back(define({"task list", "List the project's tasks, oldest first", Effects::reads,
                             with_paging({{"status", "Only those with this status"},
                                          {"label", "Only those with this tag", Form::option, {"--tag"}},
                                          {"ticket", "Only those with this reference"},
                                          {"parent", "Only this task's children"},
                                          {"all", "Those of every project"}})},
                            list, render_list));
  commands.push_back(
      define({"task next", "Show the task that would start next; it starts nothing"}, next, render_next));
  commands.push_back(
      define({"task show", "Show a task with its sessions and decisions", Effects::reads, {task_argument()}},
             show, render_task));
}

}  // namespace drudge
