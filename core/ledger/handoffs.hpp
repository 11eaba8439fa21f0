// What was handed to outside workers, as it was then.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

struct HandoffRecord {
  std::string id;
  TaskId task_id;
  // The Task's newest Session at the time.
  std::optional<SessionId> session_id;
  Instant created;
  RawJson sandbox;
  RawJson manifest;
  RawJson packet;
};
BOOST_DESCRIBE_STRUCT(HandoffRecord, (), (id, task_id, session_id, created, sandbox, manifest, packet))

void record_handoff(Transaction& transaction, const HandoffRecord& handoff);
// Oldest first, and all of them for a negative limit. Throws NotFound when `after` is none of the Task's.
std::vector<HandoffRecord> handoffs_of(const Ledger& ledger, const TaskId& task,
                                       const std::optional<std::string>& after, int limit);

}  // namespace drudge
