// A Task: its ticket, and how far its work has come.
#pragma once

#include "model/ticket.hpp"
#include "util/time.hpp"

namespace drudge {

enum class Status { inbox, ready, in_progress, review, accepted, done, blocked, cancelled };
BOOST_DESCRIBE_ENUM(Status, inbox, ready, in_progress, review, accepted, done, blocked, cancelled)
template <>
inline constexpr bool written_in_capitals<Status> = true;

// clang-format off
enum class Phase {
  queued, waiting_dependency, waiting_scope, waiting_limit, waiting_budget, paused,
  planning, working, verifying, retrying, comparing, taken,
  ci_running, ci_failed, awaiting_decision, no_changes,
  merging, waiting_blocker, waiting_forge, waiting_checkout,
  merged, released, accepted,
  question, failed, stopped, checks_failed, conflict, partly_merged, budget, no_progress, lease_expired, tool,
  dependency,
  aborted,
};
// clang-format on
BOOST_DESCRIBE_ENUM(Phase, queued, waiting_dependency, waiting_scope, waiting_limit, waiting_budget, paused,
                    planning, working, verifying, retrying, comparing, taken, ci_running, ci_failed,
                    awaiting_decision, no_changes, merging, waiting_blocker, waiting_forge, waiting_checkout,
                    merged, released, accepted, question, failed, stopped, checks_failed, conflict,
                    partly_merged, budget, no_progress, lease_expired, tool, dependency, aborted)

// Each phase belongs to one status, and INBOX has none.
Status status_of(std::optional<Phase> phase);

enum class SessionKind {
  implement,
  fix,
  conflict,
  feedback,
  check,
  plan,
  split,
  triage,
  judge,
  audit,
  ask,
  release,
  outside
};
BOOST_DESCRIBE_ENUM(SessionKind, implement, fix, conflict, feedback, check, plan, split, triage, judge, audit,
                    ask, release, outside)

// The kinds of a pass: its agent reads and answers, and changes neither files nor the Task's status.
constexpr bool is_pass(SessionKind kind) { return kind >= SessionKind::plan && kind <= SessionKind::ask; }

// What the next writing Session is for. It stays until an agent has carried it out.
struct Order {
  SessionKind kind = SessionKind::implement;
  // What went wrong, in drudge's words.
  std::string problem;
  // What a command printed, which is untrusted.
  std::string output;
  // What a person said.
  std::string message;
  // The base is merged into the branch before the agent starts.
  bool merge_base = false;
};
BOOST_DESCRIBE_STRUCT(Order, (), (kind, problem, output, message, merge_base))

struct Conversation {
  std::string harness;
  std::string id;
  RawJson state;
  fs::path directory;
};
BOOST_DESCRIBE_STRUCT(Conversation, (), (harness, id, state, directory))

struct Task : Ticket {
  std::optional<ProjectId> project_id;
  Status status = Status::inbox;
  std::optional<Phase> phase;
  std::string reason;
  // Writing Sessions since a person last decided.
  int attempts = 0;
  // Repairs in a row that changed nothing.
  int stagnant = 0;
  std::optional<Order> order;
  std::optional<Conversation> conversation;
  // The agent's account of its work: a title line, then a body.
  std::string summary;
  // From its start until it is DONE or CANCELLED.
  bool holds_scope = false;
  // Among Tasks of one priority, the lowest place starts first.
  std::int64_t place = 0;
  // Set while the Task stands in the merge line.
  std::optional<std::int64_t> line_place;
  // The Task of which this is one agent's try, and whose budget and scope it shares.
  std::optional<TaskId> candidate_of;
  Instant created_at;
  Instant updated_at;

  bool is_open() const { return status != Status::done && status != Status::cancelled; }
  // Whether it moves on without a person.
  bool is_under_way() const;
  // Its title and description were written on a forge.
  bool is_from_forge() const { return seed_key.starts_with("forge:"); }
  // "BLOCKED/question"
  std::string state() const;
  // The only way in which a status changes.
  void move_to(std::optional<Phase> next, std::string why = {});
};
BOOST_DESCRIBE_STRUCT(Task, (Ticket),
                      (project_id, status, phase, reason, attempts, stagnant, order, conversation, summary,
                       holds_scope, place, line_place, candidate_of, created_at, updated_at))

}  // namespace drudge
