// task add, edit, queue, move and rm
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/reserved.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "commands/ticket_fields.hpp"
#include "commands/waiting.hpp"
#include "ledger/changes.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "model/lifecycle.hpp"
#include "model/todo_list.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "session/daemon_record.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

struct Add : TicketFields {
  std::string id;
  bool queue = false;
  std::optional<std::string> list;
  bool in_order = false;
};
BOOST_DESCRIBE_STRUCT(Add, (TicketFields), (id, queue, list, in_order))

struct AddedTasks {
  // The first of them.
  std::optional<TaskId> task_id;
  std::optional<Status> status;
  bool created = false;
  bool idempotent = false;
  std::vector<TaskId> task_ids;
  std::vector<TaskId> added;
  std::optional<std::string> project;
  std::vector<TaskId> waiting_for_decision;
  bool scheduler_running = false;
};
BOOST_DESCRIBE_STRUCT(AddedTasks, (),
                      (task_id, status, created, idempotent, task_ids, added, project, waiting_for_decision,
                       scheduler_running))

// An item is known by its title, so that the list can be reordered, ticked off and moved.
std::vector<TicketFields> tickets_from_list(const Add& given, std::optional<ProjectId> project) {
  if (given.title || given.description || given.seed_key || !given.id.empty()) {
    throw Invalid{"--from takes each task's title and description from the list",
                  Hint{"leave out the title, --description, --id and --seed-key"}};
  }
  std::vector<TicketFields> tickets;
  for (const TodoItem& item : open_items(*given.list)) {
    TicketFields& fields = tickets.emplace_back(given);
    fields.title = item.title;
    fields.description = item.details;
    fields.seed_key = fmt::format("list:{}:{}", project.value_or(0), sha256(item.title).substr(0, 24));
    if (item.namesakes > 0) *fields.seed_key += fmt::format(":{}", item.namesakes + 1);
  }
  return tickets;
}

AddedTasks add(Context& context, const Add& given) {
  if (given.in_order && !given.list) throw Invalid{"--in-order needs a list", Hint{"add --from FILE"}};
  const Project* project = context.find_project();
  AddedTasks result;
  if (project != nullptr) result.project = project->name;
  Transaction transaction{context.ledger()};
  for (TicketFields& fields :
       given.list ? tickets_from_list(given, context.project_id()) : std::vector<TicketFields>{given}) {
    if (given.in_order && !result.task_ids.empty()) {
      fields.depends_on = fields.depends_on.value_or(Strings{});
      fields.depends_on->push_back(result.task_ids.back().text);
    }
    const Added added = add_ticket(context, transaction, fields, given.id,
                                   given.queue ? std::optional{Phase::queued} : std::nullopt);
    result.task_ids.push_back(added.task_id);
    if (added.created) result.added.push_back(added.task_id);
  }
  // Read now, since a scheduler may start the Task at once.
  const std::vector<TaskId>& shown = result.added.empty() ? result.task_ids : result.added;
  if (!shown.empty()) {
    result.task_id = shown.front();
    result.status = get_task(context.ledger(), shown.front()).status;
  }
  transaction.commit();
  result.waiting_for_decision = waiting_for_decisions(context, result.added);
  result.scheduler_running = find_daemon(context.ledger()).has_value();
  result.created = !result.added.empty();
  result.idempotent = !result.created && !result.task_ids.empty();
  return result;
}

void render_added(Page& page, const AddedTasks& result) {
  Strings ids;
  for (const TaskId& id : result.created ? result.added : result.task_ids) ids.push_back(id.text);
  if (ids.empty()) return page.line("The list has no open items.");
  if (!result.created) return page.line({"Nothing is new; already added:", {list_some(ids), Tone::strong}});
  page.line({"Added", {list_some(ids), Tone::strong}, fmt::format("to {}.", name_of(*result.status))});
  if (result.project && result.status != Status::inbox)
    return render_outlook(page, result.waiting_for_decision, result.scheduler_running);
  page.line(Cell{result.project ? fmt::format("Start it with: drudge task run {}", ids.front())
                                : "This is no project's directory, so no agent will run it. See: drudge init",
                 Tone::faint});
}

struct Edit : TicketFields {
  std::string id;
  std::string field;
  std::optional<std::string> value;
  Strings list;
  Strings block;
  Strings unblock;
  Strings add_repo;
  Strings remove_repo;
};
BOOST_DESCRIBE_STRUCT(Edit, (TicketFields), (id, field, value, list, block, unblock, add_repo, remove_repo))

// Reads --field and --value as if they were the field's own flag.
void set_named_field(TicketFields& fields, const Edit& given) {
  const std::string named = replace_all(lower(given.field), "-", "_");
  const std::string key = named == "token_budget" ? "budget" : named;
  Strings known;
  json::Value value;
  for_each_member<TicketFields>([&](std::string_view name, auto member) {
    known.emplace_back(name == "budget" ? "token_budget" : name);
    if (name != key) return;
    const ParameterType type = parameter_type<std::remove_cvref_t<decltype(fields.*member)>>();
    value = type == ParameterType::list ? json::from(given.value ? split(*given.value, ',') : given.list)
                                        : typed_value(type, given.value.value_or(""));
  });
  if (key == "status" || key == "phase") {
    throw Invalid{fmt::format("the {} cannot be set, since only the work moves it", key),
                  Hint{"use task queue, task run or task decide"}};
  }
  if (value.is_null())
    throw Invalid{fmt::format("a task has no field {} that can be set", given.field),
                  Hint{"choose among: " + join(known, ", ")}};
  if (!given.value && (given.list.empty() || !value.is_array()))
    throw Invalid{"--field needs --value", Hint{"for a list, --list may be repeated instead"}};
  const json::Value object = json::Object{{key, value}};
  json::Reader{object, json::UnknownKeys::refuse}.read(fields);
}

void adjust(std::optional<Strings>& list, Strings current, const Strings& add, const Strings& remove) {
  if (add.empty() && remove.empty()) return;
  list = list.value_or(std::move(current));
  list->insert(list->end(), add.begin(), add.end());
  for (const std::string& name : remove) {
    if (std::erase_if(*list, [&](const std::string& item) { return lower(item) == lower(trim(name)); }) > 0)
      continue;
    throw NotFound{fmt::format("cannot remove {}: the task does not list it", name)};
  }
}

void check_editable(const Ledger& ledger, const Task& before, const Task& after) {
  if (before.holds_scope && after.scope != before.scope) {
    throw Conflict{fmt::format(
        "cannot change the scope of {}: it holds its keys until it is DONE or CANCELLED", before.id)};
  }
  if (const auto other = find_seeded_task(ledger, after.seed_key); other && other->id != after.id) {
    throw Conflict{fmt::format("{} has that seed key already", other->id)};
  }
  if (drudger_occupied_by(ledger, before.id)) {
    throw Conflict{fmt::format("cannot edit {}: a session is working on it", before.id),
                   Hint{fmt::format("wait, or run: drudge stop {}", before.id)}};
  }
}

TaskView edit(Context& context, const Edit& given) {
  const TaskId id = context.task_id(given.id);
  TicketFields fields = given;
  if (!given.field.empty()) set_named_field(fields, given);
  const TaskLock lock{context.ledger(), id};
  settle(context.site(), lock, id);
  Transaction transaction{context.ledger()};
  const Task before = get_task(context.ledger(), id);
  adjust(fields.depends_on, json::to<Strings>(json::from(before.depends_on)), given.block, given.unblock);
  adjust(fields.repos, before.repos, given.add_repo, given.remove_repo);
  if (json::from(fields) == json::from(TicketFields{})) {
    throw Invalid{"task edit was given nothing to change", Hint{"run: drudge task edit --help"}};
  }
  Task task = before;
  apply_fields(context.site(), fields, task);
  if (task.scope.empty()) task.scope = {task.id.text};
  check_editable(context.ledger(), before, task);
  if (task.base != before.base) require_right(context.caller(), Right::safety, "change a task's base");
  if (before.token_budget && (!task.token_budget || *task.token_budget > *before.token_budget))
    require_right(context.caller(), Right::safety, "raise a task's budget");
  save_task(transaction, task, "task.updated");
  if (fields.blocks) set_blocks(transaction, task, *fields.blocks);
  transaction.commit();
  if ((task.base != before.base || task.repos != before.repos) && !changes_of(context.ledger(), id).empty()) {
    context.caller().progress(
        {{fmt::format("{} has a branch already; the new base or repos apply after: drudge task rerun {}", id,
                      id),
          Tone::attention}});
  }
  return view_task(context, id);
}

struct Queue {
  Strings ids;
  std::optional<std::string> label;
};
BOOST_DESCRIBE_STRUCT(Queue, (), (ids, label))

// The first Task, and the ids of all.
struct Queued : TaskView {
  std::vector<TaskId> queued;
  std::vector<TaskId> waiting_for_decision;
  bool scheduler_running = false;
};
BOOST_DESCRIBE_STRUCT(Queued, (TaskView), (queued, waiting_for_decision, scheduler_running))

Queued queue_tasks(Context& context, const Queue& given) {
  if (given.ids.empty() && !given.label)
    throw Invalid{"task queue needs a task or --label", Hint{"run: drudge task list --status inbox"}};
  const auto project = context.project_id();
  Transaction transaction{context.ledger()};
  std::vector<TaskId> ids;
  const auto include = [&](const TaskId& id) {
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  };
  for (const std::string& name : given.ids) include(context.task_id(name));
  if (given.label) {
    for (const TaskLine& line :
         list_tasks(context.ledger(), {.project = project, .status = Status::inbox, .tag = given.label}))
      include(line.id);
  }
  if (ids.empty())
    throw NotFound{fmt::format("no task in INBOX has the label {}", *given.label),
                   Hint{"run: drudge task list --status inbox"}};
  for (const TaskId& id : ids) {
    Task task = get_task(context.ledger(), id);
    check_reserved(context, "task queue", id);
    queue(task);
    save_task(transaction, task, "task.triaged");
  }
  Queued result{view_task(context, ids.front()), ids, waiting_for_decisions(context, ids),
                find_daemon(context.ledger()).has_value()};
  transaction.commit();
  return result;
}

void render_queued(Page& page, const Queued& result) {
  if (result.queued.size() == 1 && result.waiting_for_decision.empty()) return render_state(page, result);
  page.line({"Queued", {ids_in_words(result.queued), Tone::strong}});
  render_outlook(page, result.waiting_for_decision, result.scheduler_running);
}

struct Move : OneTask {
  std::string before;
  std::string after;
};
BOOST_DESCRIBE_STRUCT(Move, (OneTask), (before, after))

TaskView move(Context& context, const Move& given) {
  if (given.before.empty() == given.after.empty())
    throw Invalid{"task move needs either --before or --after"};
  const std::string side = given.after.empty() ? "before" : "after";
  const TaskLock lock{context.ledger(), context.task_id(given.id)};
  Transaction transaction{context.ledger()};
  Task task = get_task(context.ledger(), context.task_id(given.id));
  const Task other = get_task(context.ledger(), context.task_id(given.before + given.after));
  if (task.id == other.id) throw Invalid{fmt::format("cannot move {} {} itself", task.id, side)};
  if (!task.is_open()) refuse_in_state("move", task);
  if (!other.is_open()) refuse_in_state("move a task " + side, other);
  move_before(transaction, task, other);
  if (!given.after.empty()) {
    Task ahead = get_task(context.ledger(), other.id);
    move_before(transaction, ahead, task);
  }
  transaction.commit();
  return view_task(context, task.id);
}

struct Remove : OneTask {
  bool force = false;
};
BOOST_DESCRIBE_STRUCT(Remove, (OneTask), (force))

struct Removed {
  TaskId task_id;
  bool removed = true;
  // The branches and refs that still hold its work.
  Strings kept;
  // The Tasks that depended on it.
  std::vector<TaskId> dependants;
};
BOOST_DESCRIBE_STRUCT(Removed, (), (task_id, removed, kept, dependants))

Removed remove(Context& context, const Remove& given) {
  Removed result{context.task_id(given.id)};
  Site& site = context.current_site();
  if (given.force && get_task(site.ledger, result.task_id).is_under_way())
    stop_task(site, result.task_id, context.caller().name);
  for (const Change& change : changes_of(site.ledger, result.task_id)) {
    if (change.has_work() && !contains(result.kept, change.branch)) result.kept.push_back(change.branch);
  }
  for (const Kept& kept : kept_of(site.ledger, result.task_id)) result.kept.push_back(kept.ref);
  result.dependants = dependants_of(site.ledger, result.task_id);
  delete_task(site, result.task_id);
  return result;
}

void render_removed(Page& page, const Removed& result) {
  page.line(fmt::format("Removed {}.{}", result.task_id,
                        result.kept.empty() ? "" : " Its work stays in " + join(result.kept, ", ")));
  if (result.dependants.empty()) return;
  page.line(fmt::format(
      "It is no longer a dependency of {}. Any that was queued behind it is BLOCKED until you decide.",
      ids_in_words(result.dependants)));
}

}  // namespace

void add_tickets(Commands& commands) {
  commands.push_back(
      define({"task add", "Add a task, or one for each open item of a Markdown list", Effects::writes,
              with_ticket_fields(
                  {{"title", "One line that says what is to be done", Form::optional_argument, {"--title"}},
                   {"id", "Its id; T-1, T-2 and so on by default"},
                   {"queue", "Put it in READY rather than INBOX"},
                   {.key = "list",
                    .help = "A Markdown list; items that were added before are left out",
                    .file_option = "--from",
                    .file_limit = longest_description,
                    .file_only = true},
                   {"in_order", "Make each item of the list depend on the one before"}})},
             add, render_added));
  commands.push_back(destructive(
      define({"task edit", "Change a task's fields; a list replaces the old one, and an empty value clears",
              Effects::writes,
              with_ticket_fields(
                  {task_argument(),
                   {"field", "The field that --value or --list sets"},
                   {"value", "Its value; a list is separated by commas"},
                   {"list", "One item of its value; may be repeated"},
                   {.key = "block", .help = "Add to the tasks that it depends on", .commas = true},
                   {.key = "unblock", .help = "Remove from the tasks that it depends on", .commas = true},
                   {.key = "add_repo", .help = "Add to its repositories", .commas = true},
                   {.key = "remove_repo", .help = "Remove from its repositories", .commas = true}})},
             edit, render_task)));
  commands.push_back(define(
      {"task queue",
       "Move tasks from INBOX to READY",
       Effects::writes,
       {{"ids", "The tasks", Form::optional_argument}, {"label", "Every task in INBOX that has this tag"}},
       {"task triage", "triage"}},
      queue_tasks, render_queued));
  commands.push_back(define({"task move",
                             "Put a task just before or after another in the queue, at its priority",
                             Effects::writes,
                             {task_argument(),
                              {"before", "The task that it goes before"},
                              {"after", "The task that it goes after"}}},
                            move, render_state));
  commands.push_back(destructive(
      define({"task rm",
              "Remove a task and its run directories; branches with commits stay",
              Effects::writes,
              {task_argument(), {"force", "Stop it first if it is under way", Form::option, {"-f"}}}},
             remove, render_removed)));
}

}  // namespace drudge
