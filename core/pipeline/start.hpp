// A person's command that sets an agent to work. A refusal changes nothing.
#pragma once

#include "session/launch.hpp"

namespace drudge {

enum class Start { run, resume, rerun };

struct StartRequest {
  TaskId task;
  Start how = Start::run;
  std::string actor;
  std::string message;
  // Given to a Task that has no project yet.
  std::optional<ProjectId> project;
  // `scheduler` for one who may not override a pause or a latch.
  Starter starter = Starter::person;
  // The agents that each try it, if there are to be several.
  Strings candidates;
};

// The Session that it started; nothing for candidates, and when a resumed Task goes on from its checks.
std::optional<Session> start(Site& site, const StartRequest& request);
Rehearsal rehearse_start(Site& site, const StartRequest& request);

}  // namespace drudge
