// A pass: one look at a Task that changes nothing, and its answer.
#pragma once

#include "model/change.hpp"
#include "model/task.hpp"

namespace drudge {

struct PassRequest {
  // `check` is the look at the tests, which needs no agent.
  SessionKind kind = SessionKind::ask;
  std::string question;
  // Empty for the Task's own.
  std::string harness;
  std::string model;
  // An audit's serious findings go back to the Task's agent.
  bool fix = false;
  // The parts of a split are queued.
  bool queue = false;
  bool by_person = false;
};
BOOST_DESCRIBE_STRUCT(PassRequest, (), (kind, question, harness, model, fix, queue, by_person))

// `cut_short` is no fault of the pass, such as a vendor's refusal, so one that is owed runs again.
enum class PassState { working, done, failed, cut_short };
BOOST_DESCRIBE_ENUM(PassState, working, done, failed, cut_short)

struct Pass : PassRequest {
  std::string id;
  TaskId task_id;
  // Nothing when no agent ran.
  std::optional<SessionId> session_id;
  PassState state = PassState::working;
  std::string error;
  // What it looked at: the hash of the ticket's words, and the work.
  std::string basis;
  Commits heads;
  // What a judge was asked about.
  Strings terms;
  // The diff in its prompt was cut.
  bool truncated = false;
  // One of the structs of answers.hpp, once it is done.
  RawJson answer;
  // A triage's labels are on the forge.
  bool sent = false;
  Instant created;

  // Whether it still speaks of the ticket and the work as they are.
  bool is_current(const Ticket& ticket, const Changes& changes) const;
};
BOOST_DESCRIBE_STRUCT(Pass, (PassRequest),
                      (id, task_id, session_id, state, error, basis, heads, terms, truncated, answer, sent,
                       created))

// Oldest first.
using Passes = std::vector<Pass>;

Pass new_pass(PassRequest request, const Ticket& ticket, const Changes& changes);
Commits heads_of(const Changes& changes);

// The newest of the kind; null when there is none.
const Pass* latest(const Passes& passes, SessionKind kind);
const Pass* latest_done(const Passes& passes, SessionKind kind);

// What a judge holds the work against: the acceptance, its criteria and the description's open checkboxes.
Strings acceptance_terms(const Ticket& ticket);

}  // namespace drudge
