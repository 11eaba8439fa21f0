// What a person says about a Task: everything that `task add` and `task edit` set.
#pragma once

#include "model/ids.hpp"
#include "util/files.hpp"

namespace drudge {

constexpr std::size_t longest_title = KiB;
constexpr std::size_t longest_description = MiB;

enum class TaskKind { code, fix, closure, planning, product };
BOOST_DESCRIBE_ENUM(TaskKind, code, fix, closure, planning, product)

struct Ticket {
  TaskId id;
  std::string title;
  std::string objective;
  std::string acceptance;
  Strings acceptance_criteria;
  std::string description;
  TaskKind kind = TaskKind::code;
  int priority = 2;
  Strings scope;
  Strings tags;
  std::vector<TaskId> depends_on;
  std::optional<std::int64_t> token_budget;
  std::string owner;
  std::string seed_key;
  std::optional<TaskId> parent;
  // A reference to another tracker, for branch names and prompts.
  std::string ticket;
  // Where these are empty, the project's settings decide.
  Strings repos;
  std::string base;
  std::string agent;
  std::string model;
};
BOOST_DESCRIBE_STRUCT(Ticket, (),
                      (id, title, objective, acceptance, acceptance_criteria, description, kind, priority,
                       scope, tags, depends_on, token_budget, owner, seed_key, parent, ticket, repos, base,
                       agent, model))

// An id is also part of paths and git refs. Throws Invalid.
void check_task_id(const TaskId& id);
// Trims the ticket, masks known secrets, and fills in what follows from the title. Throws Invalid.
void tidy_ticket(Ticket& ticket);

// Fills {{id}}, {{slug}} and {{ticket}}, and leaves out what that makes empty.
std::string branch_name(std::string_view format, const Ticket& ticket);

}  // namespace drudge
