// What happens after a merge: its deployments, and releases.
#pragma once

#include "model/ids.hpp"
#include "util/time.hpp"

namespace drudge {

// drudge's newest merge into a base branch.
struct Landing {
  ProjectId project_id = 0;
  // The repository's path in the project.
  std::string repository;
  std::string branch;
  Commit commit;
  TaskId task_id;
  Instant created;
  // Its deployments are on record.
  bool followed = false;
  // When `release.auto` is to look at it; nothing once it has.
  std::optional<Instant> release_at;
};
BOOST_DESCRIBE_STRUCT(Landing, (),
                      (project_id, repository, branch, commit, task_id, created, followed, release_at))

// A plugin gives the middle four. `unknown` is where drudge has given up.
enum class DeploymentState { awaited, building, live, failed, skipped, unknown };
BOOST_DESCRIBE_ENUM(DeploymentState, awaited, building, live, failed, skipped, unknown)

// What one [[deployments]] table's platform makes of one merge.
struct Deployment {
  ProjectId project_id = 0;
  // The table's.
  std::string name;
  Commit commit;
  std::string repository;
  std::string branch;
  TaskId task_id;
  Instant merged_at;
  DeploymentState state = DeploymentState::awaited;
  std::string url;
  std::string reason;
  std::optional<TaskId> fix_task_id;
  // Nothing once it is no longer followed.
  std::optional<Instant> next_at;
};
BOOST_DESCRIBE_STRUCT(Deployment, (),
                      (project_id, name, commit, repository, branch, task_id, merged_at, state, url, reason,
                       fix_task_id, next_at))

// On record before its tag is made, so that a second try makes the same one.
struct Release {
  ProjectId project_id = 0;
  std::string repository;
  std::string tag;
  Commit commit;
  std::string notes;
  std::string actor;
  std::optional<TaskId> task_id;
  Instant created;
  std::optional<Instant> published_at;
  // Empty with no forge.
  std::string url;
  std::string error;
  // Set while it is under way, or worth another try without a person.
  std::optional<Instant> retry_at;
};
BOOST_DESCRIBE_STRUCT(Release, (),
                      (project_id, repository, tag, commit, notes, actor, task_id, created, published_at, url,
                       error, retry_at))

// Makes a Task the Task of `release run`.
struct ReleaseRun {
  TaskId task_id;
  std::string repository;
  std::string actor;
  // What its agent has reported; the tag is empty until then.
  std::string tag;
  std::string notes;
  std::string playbook;
  // The base that the agent started from.
  Commit base;
  bool published = false;

  bool awaits_publishing() const { return !tag.empty() && !published; }
};
BOOST_DESCRIBE_STRUCT(ReleaseRun, (), (task_id, repository, actor, tag, notes, playbook, base, published))

}  // namespace drudge
