// A project, and the numbered slots in which its work runs.
#pragma once

#include "model/health.hpp"
#include "model/ids.hpp"
#include "util/files.hpp"
#include "util/time.hpp"

namespace drudge {

struct ProjectRecord {
  ProjectId id = 0;
  std::string name;
  fs::path root;
};
BOOST_DESCRIBE_STRUCT(ProjectRecord, (), (id, name, root))

constexpr int ports_per_drudger = 10;

struct Drudger {
  ProjectId project_id = 0;
  int slot = 0;
  // The first of its ports, which no Drudger of any project shares.
  int port = 0;
  // The paths in the project of the repositories that its workspace holds.
  Strings repositories;
  // What its sandbox was made for.
  std::string harness;
  RawJson sandbox;
  // The Session that occupies it, until its workspace is clean again.
  std::optional<SessionId> session_id;
  std::optional<SessionId> last_session_id;
  std::optional<TaskId> last_task_id;
  Health sandbox_health = Health::unchecked;
  Health workspace_health = Health::unchecked;
  AgentHealth agent_health = AgentHealth::unchecked;
  std::optional<Instant> checked_at;
};
BOOST_DESCRIBE_STRUCT(Drudger, (),
                      (project_id, slot, port, repositories, harness, sandbox, session_id, last_session_id,
                       last_task_id, sandbox_health, workspace_health, agent_health, checked_at))

}  // namespace drudge
