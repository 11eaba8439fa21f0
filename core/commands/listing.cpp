// task list, next and show
#include "commands/listing.hpp"

#include "commands/groups.hpp"
#include "commands/task_view.hpp"
#include "commands/waiting.hpp"
#include "ledger/clashes.hpp"
#include "ledger/events.hpp"
#include "ledger/latches.hpp"
#include "ledger/tasks.hpp"
#include "session/gates.hpp"

namespace drudge {
namespace {

struct List : Paging {
  std::optional<Status> status;
  std::optional<std::string> label;
  std::optional<std::string> ticket;
  std::optional<std::string> parent;
  bool all = false;
  std::string search;
  TaskOrder order = TaskOrder::oldest;
};
BOOST_DESCRIBE_STRUCT(List, (Paging), (status, label, ticket, parent, all, search, order))

TaskPage list(Context& context, const List& given) {
  context.current_site();
  TaskFilter filter{.project = given.all ? std::nullopt : context.project_id(),
                    .status = given.status,
                    .ticket = given.ticket,
                    .tag = given.label,
                    .search = given.search,
                    .order = given.order};
  if (given.parent) filter.parent = context.task_id(*given.parent);
  return page_of_tasks(context, filter, given);
}

void render_list(Page& page, const TaskPage& result) {
  if (result.tasks.empty()) return page.line("There are no such tasks. Add one with: drudge task add TITLE");
  render_task_lines(page, result.tasks);
  result.render_footer(page);
  render_warnings(page, result.warnings);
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
    return !find_obstacle(ledger, ready, context.settings(), Starter::person);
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

// The query knows neither the settings nor the latches. Asking the gates costs more, so that is done only
// where those could change the answer.
void complete_phases(Context& context, std::vector<TaskLine>& lines) {
  const Ledger& ledger = context.ledger();
  const bool is_held = is_paused(ledger) || !list_latches(ledger).empty();
  std::map<std::string, Settings> by_project;
  for (TaskLine& line : lines) {
    if (line.status != Status::ready) continue;
    const auto [entry, is_new] = by_project.try_emplace(line.project.value_or(""));
    if (is_new) entry->second = settings_of(context, get_task(ledger, line.id));
    const Settings& settings = entry->second;
    const bool has_limits =
        is_held || settings.task_cost_limit() != Money{} || !settings.cost_ceilings().empty();
    if (line.phase == Phase::queued ? has_limits
                                    : line.phase == Phase::waiting_dependency && settings.merge.stack) {
      line.phase = why_waiting(ledger, get_task(ledger, line.id), settings).phase;
    }
  }
}

}  // namespace

TaskPage page_of_tasks(Context& context, TaskFilter filter, const Paging& paging) {
  if (paging.after) filter.after = context.task_id(*paging.after);
  filter.limit = paging.rows_wanted();
  TaskPage result;
  result.tasks = list_tasks(context.ledger(), filter);
  result.cut(result.tasks, paging, [](const TaskLine& line) { return line.id.text; });
  complete_phases(context, result.tasks);
  for (const Clash& clash : list_clashes(context.ledger())) {
    const auto is_shown = [&](const TaskId& id) {
      return std::ranges::count(result.tasks, id, &TaskLine::id) > 0;
    };
    if (!is_shown(clash.task_id) && !is_shown(clash.other_id)) continue;
    result.conflicts.push_back({{clash.other_id, clash.task_id}, clash.repository, clash.files});
    result.warnings.push_back(fmt::format("{} and {} will conflict in {}", clash.other_id, clash.task_id,
                                          list_some(clash.files, 3)));
  }
  return result;
}

void render_warnings(Page& page, const Strings& warnings) {
  constexpr std::size_t most_shown = 10;
  for (std::size_t i = 0; i < std::min(warnings.size(), most_shown); ++i) page.line(warning_row(warnings[i]));
  if (warnings.size() > most_shown)
    page.line(
        Cell{fmt::format("and {} more, which --json lists", warnings.size() - most_shown), Tone::faint});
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
  commands.push_back(define(
      {"task list", "List the project's tasks, oldest first", Effects::reads,
       with_paging({{"status", "Only those with this status"},
                    {"label", "Only those with this tag", Form::option, {"--tag"}},
                    {"ticket", "Only those with this reference"},
                    {"parent", "Only this task's children"},
                    {"all", "Those of every project"},
                    {"search",
                     "Only those whose id, title, description, tags, ticket or summary have all these words"},
                    {"order", "oldest, newest, queue (as they would start) or changed (the latest first)"}})},
      list, render_list));
  commands.push_back(
      define({"task next", "Show the task that would start next; it starts nothing"}, next, render_next));
  commands.push_back(
      define({"task show", "Show a task with its sessions and decisions", Effects::reads, {task_argument()}},
             show, render_task));
}

}  // namespace drudge
