// The append-only log, and named counters.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"
#include "util/json.hpp"

namespace drudge {

struct Event {
  std::int64_t seq = 0;
  std::string type;
  std::optional<TaskId> task_id;
  Instant created;
  RawJson data;
};
BOOST_DESCRIBE_STRUCT(Event, (), (seq, type, task_id, created, data))

void log_event(Transaction& transaction, std::string_view type, const std::optional<TaskId>& task,
               const json::Object& data);
// Oldest first.
std::vector<Event> events_after(const Ledger& ledger, std::int64_t seq, int limit,
                                const std::optional<TaskId>& task = {});

// The `seq` of the Task's newest event; 0 when it has none.
std::int64_t last_event_of(const Ledger& ledger, const TaskId& task);

// Counts from 1, and never gives a number twice.
std::int64_t next_number(Transaction& transaction, std::string_view counter);

// While drudge is paused, only a person's command starts an agent.
bool is_paused(const Ledger& ledger);
void set_paused(Transaction& transaction, bool paused, std::string_view actor);

}  // namespace drudge
