// The parameters that `task add`, `task edit` and `run` share, and how they change a Task.
#pragma once

#include "commands/command.hpp"

namespace drudge {

// What is not given stays as it is. An empty value clears.
struct TicketFields {
  std::optional<std::string> title;
  std::optional<std::string> description;
  std::optional<std::string> objective;
  std::optional<std::string> acceptance;
  std::optional<Strings> acceptance_criteria;
  std::optional<TaskKind> kind;
  std::optional<int> priority;
  std::optional<Strings> scope;
  std::optional<Strings> tags;
  std::optional<Strings> depends_on;
  std::optional<Strings> blocks;
  std::optional<std::int64_t> budget;
  std::optional<std::string> owner;
  std::optional<std::string> seed_key;
  std::optional<std::string> parent;
  std::optional<std::string> ticket;
  std::optional<Strings> repos;
  std::optional<std::string> base;
  std::optional<std::string> agent;
  std::optional<std::string> model;
};
BOOST_DESCRIBE_STRUCT(TicketFields, (),
                      (title, description, objective, acceptance, acceptance_criteria, kind, priority, scope,
                       tags, depends_on, blocks, budget, owner, seed_key, parent, ticket, repos, base, agent,
                       model))

// `own`, and then those of TicketFields that it does not have.
std::vector<Parameter> with_ticket_fields(std::vector<Parameter> own);

// Changes the Task in memory, and checks what it names: other Tasks, repositories, a harness. Leaves out
// `blocks`.
void apply_fields(const Site& site, const TicketFields& fields, Task& task);
// Makes exactly these Tasks depend on the saved Task.
void set_blocks(Transaction& transaction, const Task& task, const Strings& blocked);

struct Added {
  TaskId task_id;
  bool created = false;
};

// In the caller's project, if there is one. A seed key that is known gives its Task, and adds nothing.
Added add_ticket(Context& context, Transaction& transaction, const TicketFields& fields,
                 const std::string& id, std::optional<Phase> phase);
// The Task that add_ticket would add.
Task new_task(Context& context, const TicketFields& fields, const std::string& id);

}  // namespace drudge
