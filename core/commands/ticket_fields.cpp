#include "commands/ticket_fields.hpp"

#include <algorithm>

#include "config/validate.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/tasks.hpp"
#include "session/choices.hpp"

namespace drudge {
namespace {

constexpr std::size_t title_from_objective = 120;

std::vector<TaskId> existing(const Ledger& ledger, const Strings& names) {
  std::vector<TaskId> ids;
  for (const std::string& name : names) {
    if (trim(name).empty()) continue;
    if (TaskId id = get_task(ledger, {std::string{trim(name)}}).id; std::ranges::count(ids, id) == 0)
      ids.push_back(std::move(id));
  }
  return ids;
}

void check_no_cycle(const Ledger& ledger, const TaskId& task, const TaskId& needed) {
  Strings chain{task.text};
  for (const TaskId& link : dependency_chain(ledger, needed, task)) chain.push_back(link.text);
  if (chain.size() == 1) return;
  throw Conflict{
      fmt::format("{} cannot depend on {}: that makes the cycle {}", task, needed, join(chain, " -> ")),
      Hint{"remove one of those dependencies"}};
}

void set_parent(const Ledger& ledger, Task& task, const std::string& name) {
  task.parent.reset();
  if (trim(name).empty()) return;
  const Task parent = get_task(ledger, {std::string{trim(name)}});
  if (parent.id == task.id) throw Invalid{fmt::format("{} cannot be its own parent", task.id)};
  if (parent.parent || !children_of(ledger, task.id).empty()) {
    throw Invalid{fmt::format("cannot make {} the parent: parents are one level deep, and {}", parent.id,
                              parent.parent ? fmt::format("it is a child of {}", *parent.parent)
                                            : fmt::format("{} has children", task.id)),
                  Hint{"use --depends-on to order tasks"}};
  }
  task.parent = parent.id;
}

void check_against_project(const Site& site, const TicketFields& fields, Task& task) {
  if (!task.project_id || (!fields.repos && !fields.agent)) return;
  const Settings settings = project_of(site, task).settings;
  if (!task.agent.empty()) choose_harness(site.plugins, settings, task.agent);
  Strings known;
  for (const RepositorySettings& repository : settings.repositories) known.push_back(repository.path);
  for (std::string& path : task.repos) {
    path = normal_path(path);
    if (contains(known, path)) continue;
    throw NotFound{fmt::format("the project has no repository {}", path),
                   Hint{"choose among: " + join(known, ", ")}};
  }
}

}  // namespace

std::vector<Parameter> with_ticket_fields(std::vector<Parameter> own) {
  const Parameter shared[] = {
      {"title", "One line that says what is to be done"},
      {.key = "description",
       .help = "Everything that the agent should know, in Markdown",
       .aliases = {"-d"},
       .file_option = "--description-file",
       .file_limit = longest_description},
      {"objective", "What the work must accomplish; the title by default"},
      {"acceptance", "How its completion is judged; the title by default"},
      {.key = "acceptance_criteria",
       .help = "One thing that must hold; may be repeated",
       .aliases = {"--criterion"}},
      {"kind", "code, fix, closure, planning or product"},
      {"priority", "1 (first) to 3; 2 by default"},
      {.key = "scope",
       .help = "Keys of what it works on; tasks whose keys overlap take turns",
       .commas = true},
      {.key = "tags", .help = "Labels", .aliases = {"--label"}, .commas = true},
      {.key = "depends_on",
       .help = "Tasks that must be DONE first",
       .aliases = {"--blocked-by"},
       .commas = true},
      {.key = "blocks", .help = "Tasks that wait for this one", .commas = true},
      {"budget", "The most tokens that all its sessions may use"},
      {"owner", "The outside worker that it is for"},
      {"seed_key", "Adding a task with the same key again gives the first one"},
      {"parent", "The task that it is grouped under"},
      {"ticket", "Its reference in another tracker"},
      {.key = "repos", .help = "The repositories that it changes; all by default", .commas = true},
      {.key = "base", .help = "The branch to cut from and merge into", .needs = Right::safety},
      {"agent", "The harness to use"},
      {"model", "The model to use"},
  };
  for (const Parameter& parameter : shared) {
    if (std::ranges::count(own, parameter.key, &Parameter::key) == 0) own.push_back(parameter);
  }
  return own;
}

void apply_fields(const Site& site, const TicketFields& fields, Task& task) {
  const auto set = []<class Target, class Given>(Target& target, const Given& given) {
    if (!given) return;
    if constexpr (std::is_same_v<Target, Given>) {
      target = given;
    } else {
      target = *given;
    }
  };
  // What only repeated the title follows it.
  for (std::string* text : {&task.objective, &task.acceptance}) {
    if (*text == task.title) text->clear();
  }
  set(task.title, fields.title);
  set(task.description, fields.description);
  set(task.objective, fields.objective);
  set(task.acceptance, fields.acceptance);
  set(task.acceptance_criteria, fields.acceptance_criteria);
  set(task.kind, fields.kind);
  set(task.priority, fields.priority);
  set(task.scope, fields.scope);
  set(task.tags, fields.tags);
  set(task.token_budget, fields.budget);
  set(task.owner, fields.owner);
  set(task.seed_key, fields.seed_key);
  set(task.ticket, fields.ticket);
  set(task.repos, fields.repos);
  set(task.base, fields.base);
  set(task.agent, fields.agent);
  set(task.model, fields.model);
  if (task.title.empty() && !fields.title)
    task.title = clip(first_line(trim(task.objective)), title_from_objective);
  tidy_ticket(task);
  if (fields.parent) set_parent(site.ledger, task, *fields.parent);
  if (fields.depends_on) {
    task.depends_on = existing(site.ledger, *fields.depends_on);
    for (const TaskId& needed : task.depends_on) check_no_cycle(site.ledger, task.id, needed);
  }
  check_against_project(site, fields, task);
}

void set_blocks(Transaction& transaction, const Task& task, const Strings& blocked) {
  const Ledger& ledger = transaction.ledger();
  const std::vector<TaskId> wanted = existing(ledger, blocked);
  for (const TaskId& id : dependants_of(ledger, task.id)) {
    if (std::ranges::count(wanted, id) > 0) continue;
    Task other = get_task(ledger, id);
    std::erase(other.depends_on, task.id);
    save_task(transaction, other, "task.updated");
  }
  for (const TaskId& id : wanted) {
    Task other = get_task(ledger, id);
    if (std::ranges::count(other.depends_on, task.id) > 0) continue;
    check_no_cycle(ledger, id, task.id);
    other.depends_on.push_back(task.id);
    save_task(transaction, other, "task.updated");
  }
}

Task new_task(Context& context, const TicketFields& fields, const std::string& id) {
  Task task;
  task.id = {id};
  if (!id.empty()) check_task_id(task.id);
  // For a caller in no directory, a Task of no project, which would never start, is surely not what is meant.
  const bool must_name = context.caller().directory.empty() && !list_projects(context.ledger()).empty();
  task.project_id = must_name ? context.project().id : context.project_id();
  apply_fields(context.site(), fields, task);
  return task;
}

Added add_ticket(Context& context, Transaction& transaction, const TicketFields& fields,
                 const std::string& id, std::optional<Phase> phase) {
  Task task = new_task(context, fields, id);
  if (const auto seeded = find_seeded_task(context.ledger(), task.seed_key)) return {seeded->id, false};
  add_task(transaction, task);
  if (phase) {
    task.move_to(phase);
    save_task(transaction, task, "task.triaged");
  }
  if (fields.blocks) set_blocks(transaction, task, *fields.blocks);
  return {task.id, true};
}

}  // namespace drudge
