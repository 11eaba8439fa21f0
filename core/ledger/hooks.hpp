// What hooks are owed, and how their runs ended. Triggers record a cause in the transaction that settles a
// Session or merges a Change, so none is missed, whoever does that.
#pragma once

#include <map>

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

struct HookCause {
  std::int64_t serial = 0;
  TaskId task_id;
  // The Session that has settled, or else the repository in which the Task has merged.
  std::optional<SessionId> session_id;
  std::string repository;
};
BOOST_DESCRIBE_STRUCT(HookCause, (), (serial, task_id, session_id, repository))

enum class HookState { waiting, running, passed, failed, timed_out, interrupted };
BOOST_DESCRIBE_ENUM(HookState, waiting, running, passed, failed, timed_out, interrupted)

struct HookRun {
  std::int64_t id = 0;
  ProjectId project_id = 0;
  std::string hook;
  std::string on;
  TaskId task_id;
  // It stays the same when the run is tried again.
  std::string key;
  // What the command is told.
  std::map<std::string, std::string> facts;
  HookState state = HookState::waiting;
  std::optional<int> exit_code;
  std::string output;
  Instant created;

  bool has_ended() const { return state != HookState::waiting && state != HookState::running; }
};
BOOST_DESCRIBE_STRUCT(HookRun, (),
                      (id, project_id, hook, on, task_id, key, facts, state, exit_code, output, created))

// Those that have a cause, or a run that has not ended.
std::vector<ProjectId> projects_owing_hooks(const Ledger& ledger);
// Oldest first, and they are then no longer on record.
std::vector<HookCause> take_hook_causes(Transaction& transaction, ProjectId project);
bool has_hook_causes(const Ledger& ledger, ProjectId project);

std::optional<HookRun> next_hook_run(const Ledger& ledger, ProjectId project);
// Throws NotFound.
HookRun get_hook_run(const Ledger& ledger, std::int64_t id);
// Newest first.
std::vector<HookRun> hook_runs(const Ledger& ledger, ProjectId project);
// The last run of each hook, if it went wrong and was caused since then.
std::vector<HookRun> failing_hooks(const Ledger& ledger, std::optional<ProjectId> project, Instant since);

// Gives it its id and its time. Of the runs that have ended, only the newest are kept.
void add_hook_run(Transaction& transaction, HookRun run);
void save_hook_run(Transaction& transaction, const HookRun& run);

}  // namespace drudge
