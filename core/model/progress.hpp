// What an outside worker reports, and the rules that judge it; and failures, whoever's they are.
#pragma once

#include "model/task.hpp"

namespace drudge {

struct Checkpoint {
  std::int64_t id = 0;
  SessionId session_id;
  TaskId task_id;
  std::string summary;
  std::string evidence;
  std::string next_step;
  // The Session's running total, as the worker declares it.
  std::int64_t tokens = 0;
  std::string evidence_hash;
  Instant created;
};
BOOST_DESCRIBE_STRUCT(Checkpoint, (),
                      (id, session_id, task_id, summary, evidence, next_step, tokens, evidence_hash, created))

// The same for two pieces of evidence that differ only in times, durations and spacing.
std::string substance_of(std::string_view evidence);

struct Failure {
  TaskId task_id;
  std::optional<SessionId> session_id;
  Phase category = Phase::failed;
  std::string summary;
  std::string fingerprint;
  Instant created;
};
BOOST_DESCRIBE_STRUCT(Failure, (), (task_id, session_id, category, summary, fingerprint, created))

std::string fingerprint(Phase category, std::string_view summary);
// For a Task that drudge itself blocks. It is fixed, so that such failures group across Tasks, and empty for
// a phase that is no failure.
std::string standard_summary(Phase category);

}  // namespace drudge
