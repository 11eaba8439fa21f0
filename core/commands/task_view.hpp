// A Task as commands show it: its ticket, its state in words, its work and its Sessions.
#pragma once

#include "commands/command.hpp"
#include "commands/contest_view.hpp"
#include "commands/pass_view.hpp"
#include "model/session.hpp"

namespace drudge {

struct SessionView : Spend {
  SessionId id;
  TaskId task_id;
  int number = 0;
  SessionKind kind{};
  std::optional<std::string> harness;
  std::optional<std::string> model;
  Outcome outcome{};
  std::optional<std::string> agent_session_id;
  std::optional<fs::path> run_dir;
  std::optional<int> slot;
  std::optional<int> supervisor_pid;
  std::optional<int> exit_code;
  int turns = 0;
  double seconds = 0;
  std::string last_message;
  std::string error;
  std::optional<RefusalKind> refusal;
  std::optional<Subject> subject;
  Commits checked;
  Instant created;
  std::optional<Instant> ended;
  std::string owner;
  // The outcome in a lease's terms: active, finished, failed, expired or cancelled.
  std::string status;
  std::optional<Instant> lease_until;
  std::string progress;
  int stagnant = 0;
  std::string stop_reason;
  std::string warning;
  std::optional<std::string> prompt_version;
};
BOOST_DESCRIBE_STRUCT(SessionView, (Spend),
                      (id, task_id, number, kind, harness, model, outcome, agent_session_id, run_dir, slot,
                       supervisor_pid, exit_code, turns, seconds, last_message, error, refusal, subject,
                       checked, created, ended, owner, status, lease_until, progress, stagnant, stop_reason,
                       warning, prompt_version))

struct ChangeView {
  std::string repository;
  std::string branch;
  std::string base_branch;
  Commit base;
  Commit head;
  bool verified = false;
  std::optional<Commit> merged;
};
BOOST_DESCRIBE_STRUCT(ChangeView, (), (repository, branch, base_branch, base, head, verified, merged))

struct RefusedHost {
  std::string host;
  // What would allow it.
  std::string setting;
};
BOOST_DESCRIBE_STRUCT(RefusedHost, (), (host, setting))

struct TaskView : Ticket, Spend {
  TaskId task_id;
  Status status{};
  std::optional<Phase> phase;
  std::string reason;
  // The command that moves it on.
  std::optional<std::string> next;
  std::optional<std::string> project;
  std::optional<std::string> branch;
  int attempts = 0;
  std::string summary;
  Strings pull_requests;
  std::optional<std::string> issue;
  std::vector<TaskId> blocks;
  std::vector<TaskId> children;
  std::vector<SessionView> sessions;
  std::vector<ChangeView> changes;
  std::vector<Kept> kept;
  std::vector<Decision> decisions;
  PassesView passes;
  // By the sandbox, since the last agent started.
  std::vector<RefusedHost> refused_hosts;
  Instant created_at;
  Instant updated_at;
  std::string created_at_iso;
  std::string updated_at_iso;
  // What its state lets a person do.
  Strings actions;
  std::optional<TaskId> candidate_of;
  std::vector<CandidateView> candidates;
};
BOOST_DESCRIBE_STRUCT(TaskView, (Ticket, Spend),
                      (task_id, status, phase, reason, next, project, branch, attempts, summary,
                       pull_requests, issue, blocks, children, sessions, changes, kept, decisions, passes,
                       refused_hosts, created_at, updated_at, created_at_iso, updated_at_iso, actions,
                       candidate_of, candidates))

TaskView view_task(Context& context, const TaskId& id);
SessionView view_session(const Session& session);

// READY, BLOCKED and CANCELLED are where a wait ends without the work being done.
inline int exit_code_after_waiting(Status status) {
  return status == Status::ready || status == Status::blocked || status == Status::cancelled ? 1 : 0;
}

std::string ids_in_words(const std::vector<TaskId>& ids);
Cell state_cell(Status status, std::optional<Phase> phase);
Cell outcome_cell(Outcome outcome);
// "~$0.12" for an estimate; empty for nothing.
std::string cost_in_words(Money cost, bool estimated);

// Where the Task stands and what to do next, in a few lines.
void render_state(Page& page, const TaskView& task);
void render_sessions(Page& page, const std::vector<SessionView>& sessions);
void render_task(Page& page, const TaskView& task);

}  // namespace drudge
