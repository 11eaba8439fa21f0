// A Session, checked and planned, before anything is recorded or started. Making one changes nothing, and
// throws whatever would stop the Session: a missing agent, a repository without commits, a spent budget.
#pragma once

#include "model/packet.hpp"
#include "model/pass.hpp"
#include "session/casting.hpp"
#include "session/gates.hpp"
#include "session/plan.hpp"
#include "session/site.hpp"
#include "session/templates.hpp"

namespace drudge {

struct Draft {
  // As they will be once the Session has started.
  Task task;
  Changes changes;
  Session session;
  Plan plan;
  ResumeAbility resume = ResumeAbility::none;
  Starter starter = Starter::pipeline;
  // Those that worked on the same branch.
  Sessions earlier;
  Briefing briefing;
  PromptTemplate prompt;
  std::optional<Pass> pass;
  // A pass's whole prompt, or what passes add to a writing Session's.
  std::string pass_text;
};

// A writing Session that carries out the Task's order. With no Changes, it gets a new branch.
Draft draft_agent_session(const Site& site, const Project& project, Task task, Changes changes,
                          Starter starter);
Draft draft_check(const Site& site, const Project& project, Task task, Changes changes, Subject subject);

// Plans the agent, within what is left of the Task's budgets.
HarnessTraits give_agent(Draft& draft, const Site& site, const Project& project, const Casting& casting);

// A Change at the base, on a branch that no one has, for each of the Task's repositories.
Changes new_changes(const Site& site, const Project& project, const Task& task);

// Fits the draft to a Drudger, and returns the agent's prompt.
std::string place_on(Draft& draft, const Project& project, Drudger& drudger);

}  // namespace drudge
