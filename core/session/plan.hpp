// All that a supervisor needs, fixed at launch, so that later changes to the settings do not reach it. It is
// stored in the run directory, and names variables without their values.
#pragma once

#include "config/settings.hpp"
#include "model/session.hpp"
#include "plugin/harness.hpp"
#include "plugin/sandbox.hpp"

namespace drudge {

struct RepositoryPlan : RepositorySettings {
  Commit commit;
  // Empty for a detached HEAD.
  std::string branch;
  bool branch_exists = false;
  // A repository that the Task does not list is only there to be read.
  bool listed = false;
  // What is merged in, and unparked, before the agent starts.
  Commit merge;
  Commit parked;
  Commit base_commit;
};
BOOST_DESCRIBE_STRUCT(RepositoryPlan, (RepositorySettings),
                      (commit, branch, branch_exists, listed, merge, parked, base_commit))

struct AgentPlan {
  HarnessChoice harness;
  fs::path program;
  Strings variables;
  Access permissions = Access::edit;
  Strings allowed_commands;
  std::optional<Resume> resume;
  Prices prices;
  // What is left of the Task's budgets.
  std::optional<Money> money_left;
  std::optional<std::int64_t> tokens_left;
  // Its first allowance, under a daily or monthly ceiling.
  std::optional<Money> allowance;
  // A limit on money is on, and only the price table can say what this harness spends.
  bool needs_prices = false;
  std::string leftovers_message;
  // How many verdicts a judge owes.
  int terms = 0;
};
BOOST_DESCRIBE_STRUCT(AgentPlan, (),
                      (harness, program, variables, permissions, allowed_commands, resume, prices, money_left,
                       tokens_left, allowance, needs_prices, leftovers_message, terms))

struct Plan {
  TaskId task;
  SessionId session;
  SessionKind kind = SessionKind::implement;
  fs::path root;
  int slot = 0;
  int port = 0;
  // The Drudger as its last Session left it.
  std::optional<SessionId> earlier_session;
  std::optional<TaskId> earlier_task;
  Strings earlier_repositories;
  // A sandbox made for another harness or other settings, which is destroyed first.
  std::optional<SandboxSpec> stale_sandbox;
  SandboxSpec sandbox;
  Passage agent_passage;
  Passage setup_passage;
  // For commit hooks too.
  Passage verify_passage;
  std::vector<RepositoryPlan> repositories;
  Strings variables;
  Strings withheld_variables;
  Limits limits;
  // A failing setup does not stop an agent whose own work may be the cause.
  bool setup_must_pass = true;
  // Nothing for a check.
  std::optional<AgentPlan> agent;
};
BOOST_DESCRIBE_STRUCT(Plan, (),
                      (task, session, kind, root, slot, port, earlier_session, earlier_task,
                       earlier_repositories, stale_sandbox, sandbox, agent_passage, setup_passage,
                       verify_passage, repositories, variables, withheld_variables, limits, setup_must_pass,
                       agent))

}  // namespace drudge
